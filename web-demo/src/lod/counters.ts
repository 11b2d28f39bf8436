import type { SplatRenderer } from 'splatpack/webgl2';
import { byId, formatBytes, formatBytesEach, showStats } from '../shared/dom.js';

/** The hues that `colorByLevel` gives, finest first. */
const LEVEL_COLORS = ['#ff6b6b', '#ffa94d', '#ffe066', '#69db7c', '#66d9e8', '#748ffc', '#cc7cf5'];

export const formatCount = (count: number): string => count.toLocaleString('en');

export function showCounters({ stats: { streaming, bytes }, splatBudget }: SplatRenderer, isLoaded: boolean): void {
  if (!streaming) return;
  const { splats, levelSplats, loading, queued, failing } = streaming;
  const bars = levelSplats.map((count, level) => {
    const bar = Object.assign(document.createElement('i'), { title: `Level ${level}: ${formatCount(count)} splats` });
    bar.style.width = `${(100 * count) / Math.max(splats, splatBudget)}%`;
    bar.style.background = LEVEL_COLORS[level % LEVEL_COLORS.length];
    return bar;
  });
  byId('levels', HTMLElement).replaceChildren(...bars);
  byId('brief', HTMLElement).textContent = `${formatCount(splats)} splats · ${formatBytes(streaming.fetchedBytes)}`;
  showStats(byId('stats', HTMLElement), {
    Splats: formatCount(splats),
    Downloaded: formatBytes(streaming.fetchedBytes),
    Requests: formatCount(streaming.requests),
    Files: loading + queued > 0 ? `${loading} loading, ${queued} waiting` : isLoaded ? 'up to date' : 'none yet',
    ...(failing > 0 && { Failing: formatCount(failing) }),
    'Work buffer': formatBytes(bytes.workBuffer),
    'In use': formatBytes(streaming.pinnedBytes),
    Cached: formatBytes(streaming.cachedBytes),
    'For each splat': formatBytesEach(bytes.total, splats),
  });
}
