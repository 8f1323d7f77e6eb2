// Makes the pictures in docs/images from the packaged extension. Run it with `.ci/vscode screenshots`.

import * as path from 'node:path';

import { launch, REPOSITORY } from '../test/e2e/codeServer';
import type { Window } from '../test/e2e/window';

const TEMPLATE = 'shop/charts/web/templates/deployment.yaml';

/** Takes the top of the editors, without the bars around them. */
async function shoot(window: Window, name: string, height: number): Promise<void> {
  // Colours, lenses and hints arrive one by one, and nothing announces the last.
  await window.page.waitForTimeout(3000);
  const area = await window.page.locator('.part.editor').boundingBox();
  if (!area) throw new Error('the editors are not visible');
  await window.page.screenshot({
    path: path.join(REPOSITORY, 'docs/images', name),
    clip: { ...area, height },
  });
}

async function main(): Promise<void> {
  const window = await launch({
    folder: path.join(REPOSITORY, 'fixtures'),
    viewport: { width: 1240, height: 700 },
    settings: {
      'workbench.colorTheme': 'Dark Modern',
      'workbench.activityBar.location': 'hidden',
      'breadcrumbs.enabled': false,
      'editor.hover.above': false,
      'editor.lightbulb.enabled': 'off',
      'editor.cursorBlinking': 'solid',
      'editor.fontSize': 13,
    },
  });
  try {
    await window.run('workbench.action.closeSidebar');
    await window.run('helmLayers.selectEnvironment', null, 'prod');
    await window.open(TEMPLATE, '{{- toYa');
    await window.run('helmLayers.showPreview');
    await window.pageWith(/replicas: 4/);
    await shoot(window, 'preview.png', 570);

    await window.reset();
    await window.page.setViewportSize({ width: 660, height: 700 });
    await window.run('helmLayers.selectEnvironment', null, 'dev');
    await window.open('arena/values/dev/lobby.yaml', 'lev');
    await window.hover('wins');
    await shoot(window, 'hover.png', 256);
  } finally {
    await window.close();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
