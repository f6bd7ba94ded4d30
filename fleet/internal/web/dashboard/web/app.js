// One app: its objects down to pods, its last operation, its Events and its diff.

import { h } from './dom.js';
import { call } from './api.js';
import { ago, badge, card, cause, clusterPath, facts, heading, link, mark, none, notice, sentence, setPath, short } from './parts.js';

const healthStates = { Healthy: 'Healthy', Degraded: 'Failed', Progressing: 'Progressing', Suspended: 'Suspended', Missing: 'OutOfSync' };
const syncStates = { Synced: 'Healthy', OutOfSync: 'OutOfSync' };
const phaseStates = { Succeeded: 'Healthy', Failed: 'Failed', Error: 'Failed', Running: 'Progressing', Terminating: 'Progressing' };
const coded = (map, code) => code && badge(map[code] ?? 'Unknown', code === 'OutOfSync' ? null : code);
const refKey = ref => [ref.group, ref.kind, ref.namespace, ref.name].join('/');

export const app = {
  tab: '/',
  title: data => data.summary.name,
  feeds: page => ({ main: { path: page.path }, tree: { path: page.path + '/tree', every: 4000 } }),
  draw({ summary, status, sources, project, namespace }, page) {
    const { tree } = page.feeds;
    const set = summary.set && link(setPath({ namespace: summary.namespace, name: summary.set }), summary.set);
    return [
      heading([link('/', 'Fleet'), ` / ${summary.namespace}`, set && [' / ', set]], [summary.name, badge(summary.state)]),
      summary.message && h('div', { key: 'cause', id: 'standing' }, notice(summary.state, sentence(cause(summary)))),
      h('div', { key: 'body', class: summary.lastKnown && 'stale' },
        h('section.card', facts({
          Sync: coded(syncStates, status.sync?.status), Health: coded(healthStates, status.health?.status),
          Cluster: link(clusterPath(summary.cluster), summary.cluster), Owner: summary.owner && link('/shards', summary.owner),
          Namespace: namespace, Project: project, Release: status.release && h('code', status.release),
          Revision: status.sync && h('code', (status.sync.revisions ?? [status.sync.revision]).map(short).join(' ')),
          Sources: sources.map(s => h('div', [s.repoURL, s.path, s.chart, s.targetRevision && '@ ' + s.targetRevision].filter(Boolean).join(' '))),
        })),
        h('.columns',
          h('div', card('Objects', treeTrouble(tree), objects(status, tree)), diff(page)),
          h('div', card('Last operation', operation(status.operationState, tree)), card('Events', events(tree))))),
    ];
  },
};

const treeTrouble = tree => [tree.stale, ...tree.data?.gaps ?? []].filter(Boolean).map(why => notice('Unknown', 'Pods and Events are missing or out of date', why));
const childrenOf = (ref, tree) => tree.data?.roots.find(root => refKey(root) === refKey(ref))?.children;

function objectState({ health, status }) {
  const state = health ? healthStates[health.status] ?? 'Unknown' : 'Healthy';
  return state === 'Healthy' ? syncStates[status] ?? 'Unknown' : state;
}

function objects(status, tree) {
  if (!status.resources) return none('The app has no objects yet.');
  const nodes = status.resources.map(r => ({
    ...r, state: objectState(r), children: childrenOf(r, tree),
    message: [r.requiresPruning ? 'no longer in the source' : r.status === 'OutOfSync' && 'out of sync', r.health?.message].filter(Boolean).join('; '),
  }));
  return branch(nodes.sort((a, b) => (a.state === 'Healthy') - (b.state === 'Healthy')), tree);
}

const branch = (nodes, tree) => h('ul.tree', nodes.map(node => h('li', { key: refKey(node) },
  h('.node', mark(node.state), h('div', h('span.kind', node.kind), h('b', { title: node.namespace }, node.name),
    node.message && h('p.cause', node.message)), ago(node.created)),
  node.children && h('div', { class: tree.stale && 'stale' }, branch(node.children, tree)))));

function operation(op, tree) {
  if (!op) return none('None has run yet.');
  const results = op.syncResult?.resources ?? [];
  const hooks = results.filter(r => r.hookType);
  const failed = results.filter(r => !r.hookType && r.status === 'SyncFailed');
  return [
    facts({
      [`Number ${op.number}`]: coded(phaseStates, op.phase), Started: ago(op.startedAt), Finished: ago(op.finishedAt),
      By: op.operation.initiatedBy?.username ?? 'flotilla', Retries: op.retryCount,
    }),
    op.message && h('p.cause', sentence(op.message)),
    failed.length > 0 && branch(failed.map(r => ({ ...r, state: 'Failed' })), tree),
    hooks.length > 0 && h('div', { key: 'hooks', id: 'hooks' }, h('h3', 'Hooks'), branch(hooks.map(r => ({
      ...r, kind: `${r.hookType} ${r.kind}`, state: phaseStates[r.hookPhase] ?? 'Waiting', message: r.message ?? r.hookPhase, children: childrenOf(r, tree),
    })), tree)),
  ];
}

function events(tree) {
  if (!tree.data) return none(tree.error ? 'They cannot be read.' : 'Loading…');
  if (tree.data.events.length === 0) return none('The cluster has none for these objects.');
  return h('ol.timeline', { id: 'events', class: tree.stale && 'stale' }, tree.data.events.map(e => h('li', { class: e.warning && 'warning' },
    h('div', h('b', e.warning && 'Warning: ', e.reason), ` ${e.object}`, e.count > 1 && ` ×${e.count}`, h('p.cause', e.message)), ago(e.at))));
}

// diff is asked for, because it costs a render and a dry run of every object.
function diff(page) {
  const { memory } = page;
  const load = async () => {
    memory.diff = { busy: true };
    page.draw();
    memory.diff = await call('GET', page.path + '/diff').then(data => ({ ...data, at: new Date().toISOString() }), error => ({ error: error.message }));
    page.draw();
  };
  const { busy, error, changes, at } = memory.diff ?? {};
  return h('section.card',
    h('.filters', h('h2', 'Diff'), at && h('span.meta', 'compared ', ago(at)),
      h('button', { key: 'compare', id: 'compare', disabled: busy, onclick: load }, busy ? 'Comparing…' : 'Compare')),
    !memory.diff && none('What a sync would change, by a dry run on the cluster. Secret values are masked.'),
    error && h('div', { role: 'alert' }, notice('Failed', error)),
    changes?.length === 0 && none('A sync would change nothing.'),
    changes?.map(change => h('.change', h('h3', h('span.kind', change.kind), ' ', change.name), change.problem && notice('Failed', sentence(change.problem)),
      h('pre', { tabindex: 0 }, change.unified.trimEnd().split('\n').map(line => h('span', { class: { '+': 'added', '-': 'removed', '@': 'hunk' }[line[0]] }, line + '\n'))))));
}
