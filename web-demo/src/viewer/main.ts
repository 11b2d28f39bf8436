import { foldPanelOnPhones } from '../shared/dom.js';

foldPanelOnPhones();
