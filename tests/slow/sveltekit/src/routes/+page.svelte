<script>
import { onMount } from 'svelte';
import { run } from '../shared/main.js';

onMount(() => {
  globalThis.run = run;
});
</script>

<h1>Rendered on the server</h1>
