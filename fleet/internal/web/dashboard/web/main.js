// The frame around the views: sign-in, routes, freshness, theme and keys.

import { h, patch } from './dom.js';
import { Feed, adoptKey, call, viewer } from './api.js';
import { closeDialog, drawDialog } from './dialog.js';
import { age, badge, empty, link, notice, sentence } from './parts.js';
import { fleet } from './fleet.js';
import { apps, rollouts, versions } from './lists.js';
import { rollout } from './rollout.js';
import { app } from './app.js';
import { cluster, shards } from './shards.js';

// A view names its main feed, and draws itself from that. While it draws, it asks page.follow for any other.
const routes = [
  [/^\/$/, fleet], [/^\/sets$/, rollouts], [/^\/sets\/[^/]+\/[^/]+$/, rollout],
  [/^\/apps$/, apps], [/^\/versions$/, versions], [/^\/apps\/[^/]+\/[^/]+$/, app], [/^\/clusters\/[^/]+$/, cluster], [/^\/shards$/, shards],
];
const tabs = () => [
  ['/', 'Fleet', 'f'], ['/sets', 'Rollouts', 'r'], ['/apps', 'Apps', 'a'], ['/versions', 'Versions', 'v'], viewer.seesClusters && ['/shards', 'Shards', 's'],
].filter(Boolean);
const root = document.getElementById('root');
let session, signInError, signOutError, view, page;
const followed = new Map();

function navigate(url, { replace } = {}) {
  history[replace ? 'replaceState' : 'pushState'](null, '', url);
  enter();
}

function enter() {
  const old = page;
  const same = old?.path === location.pathname;
  old?.main?.stop();
  view = session.user && routes.find(([pattern]) => pattern.test(location.pathname))?.[1];
  page = { path: location.pathname, query: new URLSearchParams(location.search), memory: same ? old.memory : {}, navigate, draw, follow };
  if (view) {
    const { path, every } = view.feed(page);
    page.main = new Feed(path, heard, same ? { every, data: old.main?.data, heard: old.main?.heard } : { every });
  }
  if (!same) closeDialog();
  draw();
  if (old && !same) {
    scrollTo(0, 0);
    document.querySelector('main').focus({ preventScroll: true });
  }
}

// follow returns a feed that lasts for as long as every drawing asks for it. A new version has it ask again at once.
function follow(path, { version, ...options } = {}) {
  let entry = followed.get(path);
  if (!entry || entry.version !== version) {
    entry?.feed.stop();
    followed.set(path, entry = { version, feed: new Feed(path, heard, { ...options, data: entry?.feed.data, heard: entry?.feed.heard }) });
  }
  entry.wanted = true;
  return entry.feed;
}

function heard(feed) {
  if (feed.error?.status !== 401) return draw();
  begin({ methods: session.methods }, feed.error.message);
}

function begin(next, error) {
  [session, signInError, signOutError] = [next, error, null];
  Object.assign(viewer, { user: next.user, seesClusters: next.seesClusters });
  if (page) page.path = null;
  enter();
}

const signOut = () => call('DELETE', '/session').then(begin, error => {
  signOutError = error.message;
  draw();
});

viewer.onOther = () => {
  const { user } = viewer;
  viewer.user = undefined;
  call('GET', '/session').then(begin, () => { viewer.user = user; });
};

function draw() {
  const focused = document.activeElement;
  const { main } = page;
  for (const entry of followed.values()) entry.wanted = false;
  document.title = [main?.data && view.title(main.data), 'flotilla'].filter(Boolean).join(' · ');
  patch(root, [
    h('a.skip', { href: '#main' }, 'Skip to the content'),
    h('header.top',
      h('a.brand', { href: '/' }, h('img', { src: '/assets/icon.svg', alt: '' }), 'flotilla'),
      session.user && h('nav', { 'aria-label': 'Views' }, tabs().map(([href, name, key]) =>
        h('a', { href, title: `g then ${key}`, 'aria-current': href === view?.tab && 'page' }, name))),
      h('.tools', main?.data && h('span', { key: 'fresh', role: 'status' }, isStale(main) ? badge('Unknown', 'Stale') : h('span.live', 'Live')),
        h('button.quiet', { key: 'theme', id: 'theme', onclick: switchTheme }, isDark() ? 'Light' : 'Dark'),
        session.user && h('span.user', { title: session.user }, session.user),
        session.user && !session.methods.includes('link') &&
          h('button.quiet', { key: 'out', id: 'sign-out', onclick: signOut }, 'Sign out'))),
    signOutError && h('.banner', { key: 'sign-out', role: 'alert' }, notice('Failed', 'You are still signed in', `${sentence(signOutError)}. Try again, or clear this site’s cookies.`)),
    h('main', { key: session.user ? page.path : 'sign-in', id: 'main', tabindex: -1 }, session.user ? content(main) : signIn()),
  ]);
  drawDialog(page);
  for (const [name, entry] of followed) {
    if (entry.wanted) continue;
    entry.feed.stop();
    followed.delete(name);
  }
  // A row that moves loses the focus.
  if (focused?.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

const isStale = feed => feed.stale && feed.error?.status !== 400;

function content(feed) {
  if (!view) return empty('There is no such page', link('/', 'Go to the fleet'));
  if (feed.data) {
    return [
      isStale(feed) && h('div', { key: 'stale', id: 'stale' }, notice('Unknown', `This is how things stood ${age(feed.heard)} ago`, `${sentence(feed.stale)}. The page keeps trying.`)),
      page.memory.undone && h('div', { key: 'undone', role: 'alert' }, notice('Waiting', sentence(page.memory.undone),
        h('button', { onclick: () => draw(page.memory.undone = null) }, 'Dismiss'))),
      h('.view', { key: 'view', class: feed.stale && 'stale' }, view.draw(feed.data, page)),
    ];
  }
  if (!feed.error) return h('p.none', 'Loading…');
  const title = { 400: 'This address is not valid', 403: 'You may not see this', 404: 'Not found' }[feed.error.status] ?? 'This cannot be shown now';
  return h('div', { role: 'alert' }, empty(title, feed.error.message + '. ',
    feed.error.status === 403 && session.methods.includes('link') && !viewer.seesClusters && ['A team starts it as ', h('code', 'flotilla ui -n TEAM_NAMESPACE'), '. '],
    location.pathname + location.search !== '/' && link('/', 'Go to the fleet')));
}

function signIn() {
  const offers = method => session.methods.includes(method);
  const submit = async event => {
    event.preventDefault();
    await call('POST', '/session', { token: event.target.token.value }).then(begin, error => begin(session, error.message));
  };
  return h('section.card.sign-in', h('h1', 'Sign in'),
    signInError && h('div', { key: 'error', role: 'alert' }, notice('Failed', sentence(signInError))),
    offers('link') ? h('p', 'Open the link that ', h('code', 'flotilla ui'), ' printed.') : h('p', 'You see and do what the hub’s RBAC allows you.'),
    offers('oidc') && h('a.button.primary', { id: 'oidc', href: '/auth/start?next=' + encodeURIComponent(location.pathname + location.search) }, 'Sign in with single sign-on'),
    offers('token') && h('form', { key: 'token', onsubmit: submit },
      h('label', 'Kubernetes token', h('input', { name: 'token', type: 'password', required: true, autocomplete: 'off' })),
      h('button', { class: !offers('oidc') && 'primary' }, 'Sign in with the token'),
      h('p.none', h('code', 'kubectl create token NAME'), ' makes one. With a kubeconfig, run ', h('code', 'flotilla ui'), '.')));
}

const isDark = () => (document.documentElement.dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light')) === 'dark';

function switchTheme() {
  localStorage.setItem('theme', document.documentElement.dataset.theme = isDark() ? 'light' : 'dark');
  draw();
}

function followLink(event) {
  const href = event.target.closest('a')?.getAttribute('href');
  if (!href?.startsWith('/') || href.startsWith('/auth/') || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigate(href);
}

let lastKey;

function shortcut(event) {
  // A dialog that has closed may keep the focus until the next frame.
  if (event.target.closest('input, select, dialog[open]') || event.metaKey || event.ctrlKey || event.altKey) return;
  const tab = lastKey === 'g' && tabs().find(([, , key]) => key === event.key);
  lastKey = event.key;
  if (tab) navigate(tab[0]);
  if (event.key === '/' && document.getElementById('search')) {
    event.preventDefault();
    document.getElementById('search').focus();
  }
}

// takeError returns why a sign-in at the OIDC provider failed, once.
function takeError() {
  const found = document.cookie.match(/(?:^|; )flotilla-error=([^;]*)/);
  document.cookie = 'flotilla-error=; path=/; max-age=0';
  return found && decodeURIComponent(found[1]);
}

async function start() {
  try {
    begin(await call('GET', '/session'), takeError());
  } catch (error) {
    patch(root, h('main', { role: 'alert' }, empty('The dashboard cannot start', `${sentence(error.message)}. The page keeps trying.`)));
    setTimeout(start, 2000);
    return;
  }
  addEventListener('popstate', enter);
  addEventListener('click', followLink);
  addEventListener('keydown', shortcut);
  // Ages move on, and silence turns into staleness, without any answer.
  setInterval(() => document.hidden || draw(), 1000);
}

if (localStorage.getItem('theme')) document.documentElement.dataset.theme = localStorage.getItem('theme');
// A new link of flotilla ui on the same port differs in its fragment alone.
addEventListener('hashchange', () => location.hash.startsWith('#key=') && location.reload());
adoptKey();
start();
