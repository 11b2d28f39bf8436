const PICTURE = `Picture:
  --width N, --height N  In pixels. One alone keeps the proportions
  --background COLOUR    rrggbb, rrggbbaa, transparent, or r,g,b,a from 0 to 1; default: black
  --inside               Look outward from the middle of the scene, as suits a room

Camera, with the scene upright and Y up:
  --camera-position X,Y,Z
  --camera-target X,Y,Z  Default: the middle of the scene
  --camera-up X,Y,Z      Default: 0,1,0
  --fov DEGREES          The vertical field of view; default: 45
  --orthographic HEIGHT  No perspective; the picture is this high, in the scene's units`;

export const RENDER_HELP = `Usage: splatpack render IN OUT [options]

Draws splats with no GPU and no browser. OUT is a .png or a .webp, of 1280 × 720
by default. Without a camera, the picture frames the scene from the front.

  -f, --force            Overwrite a file that exists

${PICTURE}`;

export const COMPARE_HELP = `Usage: splatpack compare ORIGINAL OTHER [options]

Draws both through the same cameras, and prints the PSNR and SSIM of the pictures.
Without a camera, there are twelve views round ORIGINAL, of 768 × 768 by default.

  --json                 Print { psnr, ssim }; psnr is null if the pictures are the same

${PICTURE}`;
