// The fleet's heat map, and the list of rollouts.

import { h } from './dom.js';
import {
  appPath, bar, cause, clusterPath, count, empty, heading, icon, link, mark, none, notice, rolloutCard, sentence, setPath, states,
} from './parts.js';

const moreRows = 300;
const cardsAtFirst = 6;
const filters = ['q', 'labels', 'state', 'limit'];

function withFilter(query, changes) {
  const all = { ...Object.fromEntries(query), ...changes };
  const text = String(new URLSearchParams(filters.filter(name => all[name]).map(name => [name, all[name]])));
  return text && '?' + text;
}

export const fleet = {
  tab: '/',
  title: () => 'Fleet',
  feeds: page => ({ main: { path: '/fleet' + withFilter(page.query) } }),
  draw(data, page) {
    const apps = Object.values(data.counts).reduce((sum, n) => sum + n, 0);
    const refused = page.feeds.main.error?.status === 400;
    if (data.clusters === 0 && data.rollouts.length === 0) {
      return empty('The fleet is empty', 'Register a cluster with ', h('code', 'flotilla cluster add CONTEXT'), ', then apply a FleetSet. Both appear here at once.');
    }
    return [
      heading(`${data.matched < data.clusters ? `${data.matched} of ` : ''}${count(data.clusters, 'cluster')} · ${count(apps, 'app')}`, 'Fleet',
        h('.counts', { role: 'group', 'aria-label': 'Filter by state' }, Object.keys(states).map(state => stateFilter(state, data.counts[state] ?? 0, page.query)))),
      data.rollouts.length > 0 && h('section', { key: 'rollouts', 'aria-label': 'Rollouts that are not complete' },
        h('.rollouts', data.rollouts.slice(0, cardsAtFirst).map(rolloutCard)),
        data.rollouts.length > cardsAtFirst && none(link('/sets', `${count(data.rollouts.length - cardsAtFirst, 'more rollout')} under way or stuck`))),
      h('section.card', { key: 'map' },
        h('.filters', h('h2', 'Clusters by sets'),
          field(page, 'q', { id: 'search', placeholder: 'Search apps, sets, clusters  ( / )', 'aria-label': 'Search' }),
          field(page, 'labels', { id: 'labels', placeholder: 'Labels: env=prod,region!=eu', 'aria-label': 'Cluster labels', 'aria-invalid': String(refused) })),
        refused && h('div', { role: 'alert' }, notice('Failed', sentence(page.feeds.main.error.message))),
        data.rows.length > 0 ? heatMap(data, page) : empty('Nothing matches', link('/', 'Clear the filters')),
        data.matched > data.rows.length && none([`${data.rows.length} of ${count(data.matched, 'cluster')}, trouble first. `,
          h('a', { id: 'more', href: '/' + withFilter(page.query, { limit: Math.min(10000, data.rows.length + moreRows) }) }, 'Show more')])),
    ];
  },
};

export const rollouts = {
  tab: '/sets',
  title: () => 'Rollouts',
  feeds: () => ({ main: { path: '/sets' } }),
  draw: data => [
    heading(count(data.items.length, 'set'), 'Rollouts'),
    data.items.length > 0 ? h('.rollouts', data.items.map(rolloutCard)) : empty('There is no FleetSet', 'Apply one with kubectl, and it appears here at once.'),
  ],
};

function stateFilter(state, n, query) {
  const chosen = query.get('state') === state;
  return h('a.count', { key: state, class: `${state} ${n ? '' : 'zero'}`, 'aria-current': chosen && 'true', href: '/' + withFilter(query, { state: chosen ? '' : state }) },
    h('b', n.toLocaleString('en')), h('span', icon(state), states[state]));
}

function field(page, name, attributes) {
  const oninput = ({ target }) => {
    clearTimeout(page.memory[name]);
    page.memory[name] = setTimeout(() => {
      if (location.pathname === '/') page.navigate('/' + withFilter(new URLSearchParams(location.search), { [name]: target.value }), { replace: true });
    }, 150);
  };
  return h('input', { ...attributes, type: 'search', spellcheck: 'false', autocomplete: 'off', value: page.query.get(name) ?? '', oninput });
}

const cellKey = (row, column) => row.name + setPath(column);

function heatMap({ columns, rows }, page) {
  const manyNamespaces = columns.some(column => column.namespace !== columns[0].namespace);
  // The map is one stop for Tab, and arrows move within it.
  const cells = rows.flatMap(row => [row.name, ...row.cells.map(cell => cellKey(row, columns[cell.column]))]);
  const stop = cells.includes(page.memory.stop) ? page.memory.stop : cells[0];
  const stopAt = key => ({ tabindex: key === stop ? 0 : -1, onfocus: () => { page.memory.stop = key; } });
  return h('.scroll', { key: 'map' }, h('table.map', { class: columns.length > 12 && 'dense', onkeydown: moveFocus },
    h('thead', h('tr', h('th', { scope: 'col' }, 'Cluster'), h('th', { scope: 'col' }, 'Owner'),
      columns.map(column => h('th.set', { key: setPath(column), scope: 'col' },
        h('.name', { title: `${column.namespace}/${column.name}` }, manyNamespaces && h('small', column.namespace), column.name ? link(setPath(column), column.name) : 'no set'), bar(column.counts))))),
    h('tbody', rows.map(row => {
      const byColumn = new Map(row.cells.map(cell => [cell.column, cell]));
      return h('tr', { key: row.name },
        h('th', { scope: 'row' }, h('.cluster', row.cluster && mark(row.cluster.state),
          h('a', { href: clusterPath(row.name), ...stopAt(row.name) }, row.cluster?.displayName ?? row.name), aside(row.cluster))),
        h('td.owner', row.cluster && (row.cluster.owner ?? h('em', 'none'))),
        columns.map((column, i) => h('td', { key: setPath(column) }, byColumn.has(i) && tile(row, column, byColumn.get(i), stopAt))));
    }))));
}

function aside(cluster) {
  const text = cluster?.message ?? Object.entries(cluster?.labels ?? {}).filter(([key]) => !key.includes('/')).map(pair => pair.join('=')).join('  ');
  return h('small', { title: text }, text);
}

function tile(row, column, { apps, worst }, stopAt) {
  const label = `${worst.name} on ${row.name}: ${states[worst.state]}${apps > 1 ? `, the worst of ${apps} apps` : ''}${worst.message ? `. ${sentence(cause(worst))}` : ''}`;
  const href = apps > 1 && row.cluster ? clusterPath(row.name) : appPath(worst);
  return h('a.tile', { class: worst.state, href, title: label, 'aria-label': label, ...stopAt(cellKey(row, column)) },
    icon(worst.state), h('span', apps > 1 ? `×${apps}` : worst.release?.split('-')[0]));
}

function moveFocus(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target.closest('tbody :is(td, th)');
  if (!step || !from || event.altKey || event.metaKey) return;
  event.preventDefault();
  const { rows } = from.closest('tbody');
  let [row, column] = [from.parentNode.sectionRowIndex, from.cellIndex];
  for (let cell; (cell = rows[row += step[0]]?.cells[column += step[1]]);) {
    if (cell.querySelector('a')) return cell.querySelector('a').focus();
  }
}
