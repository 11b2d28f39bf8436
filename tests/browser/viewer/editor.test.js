// The page of `splatpack view site --edit`, used by mouse, by touch and by keyboard alone.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { splatpack, startView } from '../../node/cli/support.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { samplePath } from '../../support/samples.js';
import { distanceOf, drag, first, inViewer, poseOf, rounded, settled, TOUCH, usePages } from './support.js';

const folder = scratchFolder();
const MARKUP = '<b>Nose</b> & "more"';
const DESKTOP = { viewport: { width: 760, height: 480 } };
const PHONE = { viewport: { width: 360, height: 700 }, ...TOUCH };

const button = (page, name) => page.getByRole('button', { name, exact: true });
const says = (page, words) => page.locator('header').getByText(words).waitFor();

/** How far a point is from the line of sight of a pose. */
function offCentre({ position, target }, point) {
  const [ahead, way] = [target, point].map((end) => end.map((value, i) => value - position[i]));
  const along = ahead.reduce((sum, value, i) => sum + value * way[i], 0) / Math.hypot(...ahead);
  return Math.sqrt(Math.abs(Math.hypot(...way) ** 2 - along ** 2));
}

describe('the editor', needsBrowser(), () => {
  const { open } = usePages();
  before(async () => {
    await splatpack(folder, 'publish', samplePath('toy.ply'), 'site');
  });

  async function openEditor(t, name, options) {
    const file = join(folder, name, 'scene.json');
    cpSync(join(folder, 'site'), join(folder, name), { recursive: true });
    const address = await startView(t, join(folder, name), '--edit');
    const page = await open(t, '', { path: address.href, reducedMotion: 'reduce', ...options });
    await first(page).waitFor();
    await settled(page);
    const read = () => JSON.parse(readFileSync(file, 'utf8'));
    const change = (settings) =>
      writeFileSync(file, JSON.stringify({ ...read(), settings: { ...read().settings, ...settings } }));
    return { page, read, change };
  }

  test('sets the start, a view, a hotspot and a limit by mouse, and the site then has them', async (t) => {
    const { page, read } = await openEditor(t, 'mouse', DESKTOP);
    const { data } = read();
    await drag(page, 60, 20);
    const start = await poseOf(page);
    await button(page, 'Start here').click();
    await button(page, 'Set here: Farthest').click();
    await drag(page, -120, 0);
    const side = await poseOf(page);
    await button(page, 'Add this view').click();
    await settled(page);

    await button(page, 'Add a hotspot').click();
    await page.mouse.click(5, 400);
    await page.getByText('There is no surface there').waitFor();
    await page.mouse.click(200, 240);
    await says(page, 'The hotspot is added');
    await page.keyboard.type(MARKUP);
    await page.getByLabel('Flies to').selectOption({ label: 'View 1' });
    await page.getByLabel('Name').fill('Side');
    await button(page, 'Save').click();
    await says(page, 'Saved in scene.json');
    await settled(page);
    await page.screenshot({ path: screenshotPath('editor-desktop') });

    const { settings, ...others } = read();
    const [{ position, ...hotspot }] = settings.hotspots;
    assert.deepEqual([hotspot, others.data, page.errors], [{ title: MARKUP, view: 'Side' }, data, []]);
    assert.ok(offCentre(side, position) < 0.02 && distanceOf({ ...side, target: position }) < distanceOf(side));
    assert.ok(Math.abs(settings.limits.maxDistance / distanceOf(start) - 1) < 0.005);

    await page.goto(new URL('/', page.url()).href);
    await settled(page);
    const isNear = (a, b) => rounded(a).every((value, i) => Math.abs(value - rounded(b)[i]) < 0.02);
    assert.ok(isNear(await poseOf(page), start));
    await button(page, 'Side').click();
    await button(page, MARKUP).click();
    assert.equal(await page.locator('[part=card] strong').textContent(), MARKUP);
    assert.ok(isNear(await poseOf(page), side));
    const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    assert.doesNotMatch(fetched.join(), /\.splatpack|editor/);
  });

  test('offers no limits for flying, unless an invalid one prevents saving', async (t) => {
    const { page } = await openEditor(t, 'flying', DESKTOP);
    const limits = page.getByRole('region', { name: 'Limits' });
    const offersLimits = async (controls) => {
      await page.getByLabel('Visitors').selectOption(controls);
      return limits.isVisible();
    };
    assert.deepEqual([await offersLimits('fly'), await offersLimits('orbit')], [false, true]);
    await limits.getByRole('spinbutton', { name: 'Lowest angle' }).fill('100');
    assert.equal(await offersLimits('fly'), true);
  });

  test('is worked by keyboard alone', async (t) => {
    const { page, read } = await openEditor(t, 'keyboard', DESKTOP);
    async function press(name) {
      const isFocused = () => button(page, name).evaluate((element) => element === document.activeElement);
      for (let tabs = 0; !(await isFocused()); tabs++) {
        assert.ok(tabs < 40, `Tab never reaches ${name}.`);
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Enter');
    }
    await page.keyboard.press('ArrowLeft');
    const pose = await poseOf(page);
    await press('Add this view');
    await page.keyboard.type('Left');
    await settled(page);
    await press('Add a hotspot');
    await page.keyboard.press('Escape');
    await press('Add a hotspot');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await says(page, 'The hotspot is added');
    await page.keyboard.press('Control+s');
    await says(page, 'Saved in scene.json');
    const { views, hotspots } = read().settings;
    assert.deepEqual([views[0].name, hotspots.length, await poseOf(page)], ['Left', 1, pose]);
    assert.ok(distanceOf({ position: views[0].position, target: pose.position }) < 1e-3);
    assert.ok(offCentre(pose, hotspots[0].position) > 0.03);
  });

  test('is worked by touch on a phone, and loses nothing to a file that has changed meanwhile', async (t) => {
    const { page, read, change } = await openEditor(t, 'phone', PHONE);
    await page.getByLabel('Title').fill('Mine');
    await button(page, 'Add this view').tap();
    await button(page, 'Add a hotspot').tap();
    await page.screenshot({ path: screenshotPath('editor-phone-picking') });
    await page.touchscreen.tap(180, 160);
    await says(page, 'The hotspot is added');

    change({ title: 'Theirs', credit: 'Theirs', views: [{ name: 'View 1', position: [0, 3, 1], target: [0, 0, 0] }] });
    const theirs = read();
    await button(page, 'Save').tap();
    await says(page, /Not saved.*: title\./);
    await page.screenshot({ path: screenshotPath('editor-phone') });
    await button(page, 'Keep mine').tap();
    await page.locator('input:invalid').waitFor();
    assert.deepEqual(read(), theirs);
    await page.locator('input:invalid').fill('Top');
    await button(page, 'Save').tap();
    await says(page, 'Saved in scene.json');
    const { title, credit, hotspots } = read().settings;
    const names = await inViewer(page, ({ views }) => views.map(({ name }) => name));
    assert.deepEqual([title, credit, hotspots.length, names], ['Mine', 'Theirs', 1, ['View 1', 'Top']]);

    await page.route(/settings$/, (route) => route.abort());
    await button(page, 'Save').tap();
    await says(page, 'Not saved. The server does not answer');
  });
});
