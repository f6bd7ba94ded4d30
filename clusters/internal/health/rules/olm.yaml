version: 1
rules:
- group: operators.coreos.com
  kinds: [Subscription]
  checks:
  - when: "['ResolutionFailed', 'InstallPlanFailed', 'BundleUnpackFailed'].exists(t, self.condition(t).status == 'True')"
    status: Degraded
    message: self.status.conditions.filter(c, c.type.endsWith('Failed') && c.status == 'True').map(c, self.condition(c.type).cause)[0]
  # With manual approval a newer version may wait for ever beside the one that runs.
  - when: self.condition('InstallPlanPending').reason == 'RequiresApproval' && !has(self.status.installedCSV)
    status: Suspended
    message: "'its InstallPlan waits for approval'"
  - when: has(self.status.installedCSV) && (self.status.state == 'AtLatestKnown' || self.condition('InstallPlanPending').reason == 'RequiresApproval')
    status: Healthy
  - status: Progressing
    message: "'its state is ' + self.status.state"
