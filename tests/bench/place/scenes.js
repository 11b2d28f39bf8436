// The places, and the cameras from which they are visited. Positions are upright, with Y up.

/** 'x,y,z → x,y,z' is a position and a target. */
export function pose(text) {
  const [eye, target] = text.split('→').map((point) => point.split(',').map(Number));
  return { eye, target };
}

/** A visit that ends with a quarter turn to the left. */
function turning(text) {
  const { eye, target } = pose(text);
  const [x, z] = [target[0] - eye[0], target[2] - eye[2]];
  return { start: { eye, target }, end: { eye, target: [eye[0] + z, target[1], eye[2] - x] } };
}

const stepping = ([start, end]) => ({ start: pose(start), end: pose(end) });

/** `tilt` is the rotation about X, in degrees, that stands a scene of these `axes` upright. */
export const SCENES = {
  flat: {
    axes: 'RFU',
    tilt: -90,
    views: {
      'six views': [
        '0,0.9,1 → 3,0.6,6',
        '4,0.9,2.5 → -3,0.6,3.5',
        '0,0.9,10.5 → -2,0.8,18',
        '-5,0.9,3 → -5.5,0.7,9',
        '1.5,0.9,6.5 → -2,0.5,0',
        '-3.5,0.9,8.5 → -9,0.7,7',
      ].map(turning),
      // Tune nothing on these: they show whether a gain on the first six is real.
      'six further views': [
        '-4.8,0.9,1.5 → -7.8,0.4,-0.8',
        '-9.4,0.9,9.3 → -12.2,0.4,11.4',
        '-1.5,0.9,16.2 → -2.5,0.6,22',
        '2.5,0.9,-0.2 → 1,0.8,6',
        '-3.3,0.9,10.8 → -5.3,0.4,13.4',
        '0.5,0.9,14.2 → 0.9,0.7,7.5',
      ].map(turning),
    },
    doors: [
      ['-6.4,0.9,6.5 → -5.6,0.8,4.6', '-5.3,0.9,4.2 → -5.1,0.6,0.4'],
      ['-7.1,0.9,6.8 → -8.9,0.8,7', '-9,0.9,7.8 → -10.7,0.6,11.1'],
      ['-3,0.9,8.5 → -3.4,0.8,9.8', '-3.6,0.9,10.7 → -4.8,0.5,13.1'],
    ].map(stepping),
  },
  aerial: {
    axes: 'RDF',
    tilt: 180,
    views: {
      'six views': [
        '0,9,14 → 0,0,0',
        '-22,4,4 → -10,0,0',
        '20,4,-4 → 8,0,2',
        '0,2.5,4 → 5,0,-1',
        '-8,3,-5 → -4,0,1',
        '10,6,6 → 12,0,2',
      ].map(turning),
    },
    doors: [],
  },
};
