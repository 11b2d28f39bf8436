// Scenes in React Three Fiber, each drawn only on demand. The file has a red ball at x = -0.75 and a green one at 0.75.
import { Clone, Html } from '@react-three/drei';
import { Canvas, useLoader, useThree } from '@react-three/fiber';
import { StrictMode, Suspense, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Splat, SplatHotspot, useSplat } from 'splatpack/react';
import { SplatLoader } from 'splatpack/three';
import { SIZE } from './shared/draw.js';

const { scene, src } = Object.fromEntries(new URLSearchParams(location.search));

/** Behind the red ball, before the green one, and beside both. */
const PLACES = { behind: [-1, 0, -1], before: [0.5, 0, 1], beside: [0, 1, -1] };

/** It hides itself, since StrictMode's second run of drei's effect may clear the style that drei would hide it by. */
function Label({ name, position }) {
  const [isHidden, setHidden] = useState(false);
  return (
    <Html position={position} occlude onOcclude={setHidden}>
      <b hidden={isHidden}>{name}</b>
    </Html>
  );
}

const SCENES = {
  Component: () => <Splat src={src} />,
  Primitive: () => <primitive object={useLoader(SplatLoader, src)} />,
  Cloned: () => <Clone object={useSplat(src)} />,
  Clicked() {
    const [isRotated, setRotated] = useState(true);
    return <Splat src={src} rotation-z={isRotated ? Math.PI : 0} onClick={() => setRotated(false)} />;
  },
  Occluded: () => (
    <>
      <Splat src={src} />
      {Object.entries(PLACES).map(([name, position]) => (
        <Label key={name} name={name} position={position} />
      ))}
    </>
  ),
  Hotspots: () => (
    <>
      <Splat src={src} />
      {Object.entries(PLACES).map(([name, position]) => (
        <SplatHotspot key={name} position={position}>
          <Html>
            <b>{name}</b>
          </Html>
        </SplatHotspot>
      ))}
    </>
  ),
};

function Exposed() {
  globalThis.fiber = useThree();
  return null;
}

const Scene = SCENES[scene];
createRoot(document.querySelector('#root')).render(
  <StrictMode>
    <Canvas
      frameloop="demand"
      camera={{ position: [0, 0, 3], fov: 53 }}
      gl={{ preserveDrawingBuffer: true }}
      style={{ width: SIZE, height: SIZE }}
    >
      <Exposed />
      <Suspense>
        <Scene />
      </Suspense>
    </Canvas>
  </StrictMode>,
);
