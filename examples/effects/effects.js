// Two modifiers. Each takes the box of a scene, and has a `progress` to run from 0 to 1.

const middleOf = ({ min, max }) => min.map((value, i) => (value + max[i]) / 2);
const radiusOf = ({ min, max }) => Math.hypot(...min.map((value, i) => max[i] - value)) / 2;

/** The scene grows outwards from its middle, behind a bright front. Outliers come with the last of the box. */
export const reveal = (box) => ({
  uniforms: { progress: 0, middle: middleOf(box), radius: radiusOf(box) },
  glsl: `
    SpSplat modifySplat(SpSplat splat, uint index) {
      float reach = min(distance(splat.center, middle) / radius, 1.0);
      float grown = smoothstep(0.0, 0.2, 1.2 * progress - reach);
      splat.scale *= grown;
      splat.color = vec4(mix(vec3(0.4, 0.8, 1), splat.color.rgb, grown), splat.color.a * min(1.0, 8.0 * grown));
      return splat;
    }`,
  wgsl: `
    fn modifySplat(splat: SpSplat, index: u32) -> SpSplat {
      let reach = min(distance(splat.center, middle) / radius, 1);
      let grown = smoothstep(0, 0.2, 1.2 * progress - reach);
      let color = vec4f(mix(vec3f(0.4, 0.8, 1), splat.color.rgb, grown), splat.color.a * min(1, 8 * grown));
      return SpSplat(splat.center, splat.rotation, splat.scale * grown, color);
    }`,
});

/** From the top down, each splat shrinks, and drifts away on a path of its own. */
export const dissolve = (box) => ({
  uniforms: { progress: 0, middle: middleOf(box), radius: radiusOf(box) },
  glsl: `
    vec3 noise(uint index) {
      uvec3 bits = (index + 1u) * uvec3(2654435761u, 2246822519u, 3266489917u);
      return vec3(((bits ^ (bits >> 15)) * 668265263u) >> 8) / 16777216.0;
    }
    SpSplat modifySplat(SpSplat splat, uint index) {
      vec3 chance = noise(index);
      float below = clamp(0.5 + 0.5 * (middle.y - splat.center.y) / radius, 0.0, 1.0);
      float gone = smoothstep(0.0, 0.3, progress - 0.55 * below - 0.15 * chance.y);
      splat.center += gone * gone * radius * vec3(chance.x - 0.2, 0.7, chance.z - 0.5);
      splat.scale *= 1.0 - 0.8 * gone;
      splat.color.a *= 1.0 - gone;
      return splat;
    }`,
  wgsl: `
    fn noise(index: u32) -> vec3f {
      let bits = (index + 1) * vec3u(2654435761, 2246822519, 3266489917);
      return vec3f(((bits ^ (bits >> vec3u(15))) * 668265263) >> vec3u(8)) / 16777216;
    }
    fn modifySplat(splat: SpSplat, index: u32) -> SpSplat {
      let chance = noise(index);
      let below = saturate(0.5 + 0.5 * (middle.y - splat.center.y) / radius);
      let gone = smoothstep(0, 0.3, progress - 0.55 * below - 0.15 * chance.y);
      let center = splat.center + gone * gone * radius * vec3f(chance.x - 0.2, 0.7, chance.z - 0.5);
      return SpSplat(center, splat.rotation, splat.scale * (1 - 0.8 * gone), splat.color * vec4f(1, 1, 1, 1 - gone));
    }`,
});
