// The script of a worker in a browser.
import { serve } from './serve.js';

serve({
  post: (message, transfer) => postMessage(message, { transfer }),
  onMessage: (listener) => addEventListener('message', (event) => listener(event.data)),
});
