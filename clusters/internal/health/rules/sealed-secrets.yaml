version: 1
rules:
- group: bitnami.com
  kinds: [SealedSecret]
  checks:
  - when: self.condition('Synced').status == 'True'
    status: Healthy
  - when: self.condition('Synced').status == 'False'
    status: Degraded
    message: self.condition('Synced').cause
  - status: Progressing
    message: self.condition('Synced').cause
