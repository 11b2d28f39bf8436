// Sparse morphs under WebGLRenderer. Any material may draw them, including three's own for shadows, so each material is
// patched when it first does.
import type { Material, Mesh, Texture, WebGLRenderer } from 'three';
import { MORPH_GLSL } from '../../../render/shaders/morph.js';
import { type Morphs, morphsOf } from './geometry.js';

/** A shader has room for a multiple of this many weights, so that rigs of similar size share it. */
const WEIGHTS_A_STEP = 64;

const declarationsFor = (weights: number): string => /* glsl */ `
uniform bool spIsMorphed;
uniform vec4 spMorphWeights[${weights / 4}];
${MORPH_GLSL}
float spMorphWeight(int target) { return spMorphWeights[target >> 2][target & 3]; }
`;

/** The patch of one material. The material draws other geometry as before. */
class MaterialPatch {
  readonly uniforms = {
    spIsMorphed: { value: false },
    spMorphWeights: { value: new Float32Array() },
    spMorphs: { value: null as Texture | null },
  };
  #hook: Material['onBeforeCompile'] | undefined;

  /** Call it again after the user has assigned another `onBeforeCompile`. */
  applyTo(material: Material, { packed }: Morphs): void {
    const weights = this.uniforms.spMorphWeights;
    const isRoomy = weights.value.length >= packed.targetCount;
    if (isRoomy && material.onBeforeCompile === this.#hook) return;
    material.needsUpdate = true;
    if (!isRoomy) weights.value = new Float32Array(WEIGHTS_A_STEP * Math.ceil(packed.targetCount / WEIGHTS_A_STEP));
    if (material.onBeforeCompile === this.#hook) return;

    const { onBeforeCompile, customProgramCacheKey } = material;
    this.#hook = (shader, renderer) => {
      Object.assign(shader.uniforms, this.uniforms);
      shader.vertexShader = this.#withMorphs(shader.vertexShader);
      onBeforeCompile.call(material, shader, renderer);
    };
    material.onBeforeCompile = this.#hook;
    // three's own key is the text of the hook, which is now ours.
    const ownKey = `${onBeforeCompile}`;
    material.customProgramCacheKey = () => `${customProgramCacheKey.call(material)} ${ownKey} ${weights.value.length}`;
  }

  #withMorphs(source: string): string {
    // The user's hook may call the one that it replaced.
    if (source.includes('spIsMorphed')) return source;
    const additions: Record<string, string> = {
      morphtarget_pars_vertex: declarationsFor(this.uniforms.spMorphWeights.value.length),
      morphtarget_vertex: 'if (spIsMorphed) transformed += spMorphDelta(gl_VertexID, 0);',
      morphnormal_vertex: 'if (spIsMorphed) objectNormal += spMorphDelta(gl_VertexID, 1);',
    };
    // Before three's line, since the user's hook may put code after it, or in its place.
    return source.replace(/#include <(morph\w+)>/g, (line, chunk) => `\n${additions[chunk] ?? ''}\n${line}`);
  }

  /** Returns whether the material's uniforms must be sent again. */
  show(morphs: Morphs | undefined, influences: readonly number[] = []): boolean {
    const { spIsMorphed, spMorphWeights, spMorphs } = this.uniforms;
    const wasMorphed = spIsMorphed.value;
    spIsMorphed.value = morphs !== undefined;
    spMorphs.value = morphs?.texture ?? null;
    for (let i = 0; i < (morphs?.packed.targetCount ?? 0); i++) spMorphWeights.value[i] = influences[i] ?? 0;
    return wasMorphed || spIsMorphed.value;
  }
}

const patches = new WeakMap<Material, MaterialPatch>();
const served = new WeakSet<WebGLRenderer>();

export function patchMaterial(material: Material, morphs: Morphs): void {
  const patch = patches.get(material) ?? new MaterialPatch();
  patches.set(material, patch);
  patch.applyTo(material, morphs);
}

/** Every draw of every pass goes through `renderBufferDirect`. */
export function serveWebGl(renderer: WebGLRenderer): void {
  if (served.has(renderer)) return;
  served.add(renderer);
  const { renderBufferDirect } = renderer;
  renderer.renderBufferDirect = (camera, scene, geometry, material, object, group) => {
    const morphs = morphsOf(geometry);
    if (morphs) patchMaterial(material, morphs);
    // three sends a material's uniforms only when the material or the program changes.
    if (patches.get(material)?.show(morphs, (object as Mesh).morphTargetInfluences))
      renderer.state.useProgram(null as never);
    renderBufferDirect.call(renderer, camera, scene, geometry, material, object, group);
  };
}
