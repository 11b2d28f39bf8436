// Makes the tag known to `document.querySelector` and to JSX.
import type {} from 'react';
import type { SplatViewerAttributes } from './base/types.js';
import type { SplatViewer } from './splat-viewer.js';

declare global {
  interface HTMLElementTagNameMap {
    'splat-viewer': SplatViewer;
  }
  namespace JSX {
    interface IntrinsicElements {
      'splat-viewer': SplatViewerAttributes;
    }
  }
}

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'splat-viewer': SplatViewerAttributes;
    }
  }
}
