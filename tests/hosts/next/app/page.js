'use client';
import { Canvas, useLoader, useThree } from '@react-three/fiber';
import { Suspense, useEffect, useState } from 'react';
import { getSplatRenderer, SplatLoader } from 'splatpack/three';
import { SIZE, sample } from '../shared/draw.js';
import { run } from '../shared/main.js';

function Splats({ url, drawn }) {
  const mesh = useLoader(SplatLoader, url);
  const { gl, scene, camera } = useThree();
  useEffect(() => {
    async function drawSettled() {
      await (await getSplatRenderer(gl)).settled(scene, camera);
      gl.render(scene, camera);
      return sample(gl.getContext());
    }
    drawn(drawSettled());
  }, [gl, scene, camera, drawn]);
  return <primitive object={mesh} />;
}

export default function Page() {
  const [order, setOrder] = useState(null);
  useEffect(() => {
    globalThis.run = async (files) => ({
      ...(await run(files)),
      inThree: await new Promise((drawn) => setOrder({ url: `${files}scene.sog`, drawn })),
    });
  }, []);
  return (
    <main>
      <h1>Rendered on the server</h1>
      <Canvas frameloop="demand" camera={{ position: [0, 0, 3], fov: 53 }} style={{ width: SIZE, height: SIZE }}>
        <Suspense>{order && <Splats {...order} />}</Suspense>
      </Canvas>
    </main>
  );
}
