// The engines' examples have no error handling of their own, so that they can be read as examples.
import { showError } from './status.js';

addEventListener('error', ({ error }) => error && showError(error));
addEventListener('unhandledrejection', ({ reason }) => showError(reason));
