// The loader's meshes, points and lines get subclasses, which their clones keep.
import { type BufferGeometry, type Material, Mesh, type SkinnedMesh, Vector3, type WebGLRenderer } from 'three';
import { importFeature } from '../../../runtime/compile.js';
import type { ThreeRenderer } from '../base/renderer.js';
import { expectSupportedThree } from '../base/renderer.js';
import { MORPHED, morphsOf, SparseMorphGeometry } from './geometry.js';
import { patchMaterial, serveWebGl } from './webgl.js';

let servingNodes: Promise<void> | undefined;
let areNodesServed = false;

/** Resolves once a renderer draws sparse morphs. */
export async function serve(renderer: ThreeRenderer): Promise<void> {
  if ('isWebGLRenderer' in renderer) return serveWebGl(renderer as WebGLRenderer);
  expectSupportedThree();
  servingNodes ??= importFeature(import('./nodes.js')).then(({ serveNodes }) => {
    serveNodes();
    areNodesServed = true;
  });
  return servingNodes;
}

const drawnAtRest = new WeakSet<Mesh>();

function beforeDraw(renderer: ThreeRenderer, mesh: Mesh): void {
  if ('isWebGLRenderer' in renderer) serveWebGl(renderer as WebGLRenderer);
  else if (!areNodesServed && !drawnAtRest.has(mesh)) void rebuildOnceServed(renderer, mesh);
}

async function rebuildOnceServed(renderer: ThreeRenderer, mesh: Mesh): Promise<void> {
  drawnAtRest.add(mesh);
  await serve(renderer);
  if (mesh.geometry instanceof SparseMorphGeometry) mesh.geometry.renewStandIns();
  for (const material of [mesh.material].flat()) material.needsUpdate = true;
}

const delta = /* @__PURE__ */ new Vector3();
const origin = /* @__PURE__ */ new Vector3();

function addDelta(mesh: Mesh, name: string, vertex: number, target: Vector3): Vector3 {
  const morphs = morphsOf(mesh.geometry);
  if (!morphs) return target;
  morphs.deltaOf(name, vertex, mesh.morphTargetInfluences ?? [], delta);
  const skinned = mesh as SkinnedMesh;
  // `target` has been skinned already, and skinning is affine.
  if (skinned.isSkinnedMesh && delta.lengthSq() > 0)
    skinned.applyBoneTransform(vertex, delta).sub(skinned.applyBoneTransform(vertex, origin.set(0, 0, 0)));
  return target
    .setX(target.x + delta.x)
    .setY(target.y + delta.y)
    .setZ(target.z + delta.z);
}

type ObjectClass = new (...given: never[]) => Mesh;

function withMorphs(Base: ObjectClass): ObjectClass {
  const isMesh = Base === (Mesh as unknown) || Base.prototype instanceof Mesh;
  class Drawn extends Base {
    override onBeforeRender(renderer: WebGLRenderer): void {
      beforeDraw(renderer, this);
    }

    override onBeforeShadow(renderer: WebGLRenderer): void {
      beforeDraw(renderer, this);
    }
  }
  // three raycasts points and lines without morphing, so only meshes need the overrides.
  if (!isMesh) return Drawn;
  // three finds a vertex through this method from 0.188 on, and through the other before that.
  if ('getVertexAttribute' in Mesh.prototype) {
    return class extends Drawn {
      override getVertexAttribute<Target>(name: string, vertex: number, target: Target): Target {
        const unmorphed = super.getVertexAttribute(name, vertex, target as Vector3);
        return (name in MORPHED ? addDelta(this, name, vertex, unmorphed) : unmorphed) as Target;
      }
    };
  }
  return class extends Drawn {
    override getVertexPosition(vertex: number, target: Vector3): Vector3 {
      return addDelta(this, 'position', vertex, super.getVertexPosition(vertex, target));
    }
  };
}

const subclasses = new Map<ObjectClass, ObjectClass>();

/** Does nothing to an object without sparse morphs. */
export function adopt(object: { geometry?: BufferGeometry; material?: Material }): void {
  const morphs = object.geometry && morphsOf(object.geometry);
  if (!morphs || !object.material) return;
  const Base = object.constructor as ObjectClass;
  const Subclass = subclasses.get(Base) ?? withMorphs(Base);
  subclasses.set(Base, Subclass);
  Object.setPrototypeOf(object, Subclass.prototype);
  // Patch now, so that `renderer.compile()` makes the shader that will be used.
  patchMaterial(object.material, morphs);
  // For a mesh that the user builds from this geometry and material, as gltfjsx does.
  object.material.onBeforeRender = serveWebGl;
}
