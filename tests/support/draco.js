import draco3d from 'draco3dgltf';
import { Builder } from '../node/gltf/builder.js';

const DRACO = 'KHR_draco_mesh_compression';

const draco = await draco3d.createEncoderModule();
const [builder, mesh, output] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.DracoInt8Array()];
builder.AddFacesToMesh(mesh, 2, Uint32Array.of(0, 1, 2, 2, 1, 3));
const id = builder.AddFloatAttribute(mesh, draco.POSITION, 4, 3, Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0));
const length = new draco.ExpertEncoder(mesh).EncodeToDracoBuffer(true, output);

/** Two triangles, in the Edgebreaker coding. */
export const dracoSquare = Uint8Array.from({ length }, (_, i) => output.GetValue(i));

/** A GLB that declares that square. */
export function dracoGlb(stream = dracoSquare, vertices = 4) {
  const file = new Builder();
  const extensions = { [DRACO]: { bufferView: file.view(stream), attributes: { POSITION: id } } };
  file.json.accessors = [
    { type: 'VEC3', componentType: 5126, count: vertices, min: [0, 0, 0], max: [1, 1, 0] },
    { type: 'SCALAR', componentType: 5121, count: 6 },
  ];
  file.json.extensionsUsed = file.json.extensionsRequired = [DRACO];
  return file.show({ attributes: { POSITION: 0 }, indices: 1, extensions }).glb();
}
