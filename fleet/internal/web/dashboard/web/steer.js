// The actions on a rollout. Each is confirmed in a dialog.

import { h, patch } from './dom.js';
import { call } from './api.js';
import { notice, sentence, stepState } from './parts.js';

export const suspensionOf = status => status.conditions?.find(c => c.type === 'Suspended' && c.status === 'True');
export const canReturnTo = (status, r) => r.completedAt && r.name !== status.release && r.name !== status.latestRelease;

export function steering(data, page) {
  const { status } = data;
  const { release } = status;
  const offer = (label, request, options) => button(data, page, label, request, options);
  const troubled = status.aborted || status.rollback || status.steps?.some(step => step.keptBack || stepState(step) === 'Failed');
  return [
    troubled && offer('Retry', { action: 'Retry', release }, { effect: `Tries release ${status.rollback ? status.latestRelease : release} again: clears the failure, and syncs the apps whose sync failed.` }),
    status.paused
      ? offer('Resume', { action: 'Resume' }, { effect: 'The steps start apps again.', primary: true })
      : offer('Pause', { action: 'Pause' }, { effect: 'No more apps are started. Those in flight finish, and all go on healing.' }),
    release && release !== status.completedRelease && !status.aborted && !status.rollback &&
      offer('Abort', { action: 'Abort', release }, { effect: `No more apps get ${release}. A step goes on when a newer release changes it.`, danger: true }),
    rollbackTarget(status) && rollbackButton(data, page, rollbackTarget(status), 'Roll back'),
    suspensionOf(status) && suspensionOf(status).reason !== 'AppsSuspended'
      ? offer('Lift suspension', { action: 'Unsuspend' }, { effect: 'Syncs, healing and pruning go on at once.', right: 'unsuspend', preview: resumption })
      : offer('Suspend', { action: 'Suspend' }, { effect: 'Stops every write to the clusters for this set’s apps: syncs, healing, pruning and hooks.', right: 'suspend', danger: true }),
  ];
}

function rollbackTarget(status) {
  const history = status.history ?? [];
  const earlier = history.slice(0, Math.max(0, history.findIndex(r => r.name === status.release)));
  return (history.find(r => r.name === status.completedRelease && canReturnTo(status, r)) ?? earlier.findLast(r => r.outcome === 'Completed'))?.name;
}

export const rollbackButton = (data, page, to, label) => button(data, page, label, { action: 'Rollback', release: data.status.release, to },
  { verb: 'Roll back', effect: `Every app returns from ${data.status.release} to ${to}, the last step first, past all gates.`, danger: true });

function deletions(status, step) {
  const apps = (status.steps ?? []).filter((_, i, all) => i >= all.findIndex(s => s.name === step)).flatMap(s => s.leavingApps ?? []);
  return apps.length > 0 ? ` These apps are to be deleted: ${apps.join(', ')}.` : '';
}

export const approveButton = (data, page, step) => button(data, page, 'Approve', { action: 'Approve', step, release: data.status.release, removal: data.status.removal?.id ?? 'none' },
  { effect: `What release ${data.status.release} gives step ${step}, and nothing else, may enter it.${deletions(data.status, step)}`, right: 'approve', primary: data.status.waitingFor?.reason === 'Approval' });

function button(data, page, label, request, { right = 'steer', ...options }) {
  const allowed = data.may[right];
  return h('button', {
    key: label, 'data-action': request.action, class: options.primary && 'primary', disabled: !allowed || Boolean(page.feeds.main.stale),
    title: allowed ? options.effect : 'The hub’s RBAC does not allow you this', onclick: () => confirm(data.summary.name, page.path, request, { verb: label, ...options }),
  }, label);
}

async function resumption(path) {
  const { changes, remaining = [] } = await call('GET', path + '/resumption');
  return h('ul.preview', changes.length === 0 && h('li', 'No app would change.'),
    changes.map(change => h('li', h('b', change.app), ': ', change.what)), remaining.map(other => h('li', 'Still in force: ', other)));
}

const expiry = () => h('label', { key: 'for' }, 'Ends by itself', h('select', { name: 'for' },
  [['', 'never'], ['1h', 'in 1 hour'], ['4h', 'in 4 hours'], ['24h', 'in 24 hours']].map(([value, text]) => h('option', { value }, text))));

// confirm keeps the request as it was when the button was pressed, so a newer release is refused and not acted on.
function confirm(name, path, request, { verb, effect, danger, preview }) {
  const dialog = document.getElementById('dialog');
  const suspending = request.action === 'Suspend';
  const form = Symbol('form');
  let state = {};
  const show = change => {
    state = { ...state, ...change };
    // An answer that comes late must not draw over another dialog.
    if (dialog.owner !== form) return;
    patch(dialog, h('form', { key: form, onsubmit: submit },
      h('h2', { id: 'dialog-title' }, `${verb}: ${name}`), h('p', effect), state.preview,
      !preview && h('label', { key: 'reason' }, suspending ? 'Reason' : 'Reason (optional)', h('input', { name: 'reason', maxlength: 256, autocomplete: 'off', required: suspending })),
      suspending && expiry(),
      state.error && h('div', { key: 'error', role: 'alert' }, notice(state.pending ? 'Waiting' : 'Failed', sentence(state.error))),
      h('.actions', { key: 'actions' }, h('button', { type: 'button', onclick: () => dialog.close() }, state.pending ? 'Close' : 'Cancel'),
        !state.pending && h('button', { id: 'confirm', class: danger ? 'danger' : 'primary', disabled: state.busy }, state.busy ? 'Asking the hub…' : verb))));
  };
  const fail = error => show({ busy: false, error: error.message });
  function submit(event) {
    event.preventDefault();
    show({ busy: true, error: null });
    call('POST', path + '/actions', { ...request, ...Object.fromEntries(new FormData(event.target)) }).then(({ result, message }) => {
      if (result !== 'Done') show({ busy: false, error: message, pending: result === 'Pending' });
      else if (dialog.owner === form) dialog.close();
    }, fail);
  }
  dialog.owner = form;
  show({ busy: Boolean(preview) });
  dialog.showModal();
  preview?.(path).then(shown => show({ busy: false, preview: shown }), fail);
}
