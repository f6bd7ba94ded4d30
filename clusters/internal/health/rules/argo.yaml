version: 1
# These CRDs declare no status subresource, so only a rule makes a new object wait.
rules:
- group: argoproj.io
  kinds: [Application]
  checks:
  - when: self.status.health.status == 'Degraded' || self.status.?operationState.?phase.orValue('') in ['Failed', 'Error']
    status: Degraded
    message: self.status.health.?message.orValue(self.status.?operationState.?message.orValue('it is Degraded'))
  - when: self.status.health.status == 'Suspended'
    status: Suspended
    message: "'it is Suspended'"
  - when: self.status.health.status == 'Healthy' && self.status.sync.status == 'Synced'
    status: Healthy
  - status: Progressing
    message: "'it is ' + self.status.sync.status + ' and ' + self.status.health.status"
- group: argoproj.io
  kinds: [Workflow]
  checks:
  - when: self.status.phase == 'Succeeded'
    status: Healthy
  - when: self.status.phase in ['Failed', 'Error']
    status: Degraded
    message: self.status.message
  - status: Progressing
    message: "'it has not finished'"
