// The names that the manual's examples take for granted.
declare const gl: WebGL2RenderingContext;
declare const renderer: import('splatpack/webgl2').WebGL2SplatRenderer;
declare const camera: Parameters<typeof renderer.render>[0];
declare function requestFrame(): void;
