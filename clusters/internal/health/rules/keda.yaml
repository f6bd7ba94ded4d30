version: 1
rules:
- group: keda.sh
  kinds: [ScaledObject, ScaledJob]
  checks:
  - when: self.condition('Ready').status == 'False' || self.condition('Ready').reason == 'PartialTriggerError'
    status: Degraded
    message: self.condition('Ready').cause
  # It has fallen back to a fixed number of replicas because a scaler keeps failing.
  - when: self.condition('Fallback').status == 'True'
    status: Degraded
    message: self.condition('Fallback').cause
  - when: self.condition('Paused').status == 'True'
    status: Suspended
    message: self.condition('Paused').cause
  # Active says only whether there is load.
  - when: self.condition('Ready').status == 'True'
    status: Healthy
  - status: Progressing
    message: self.condition('Ready').cause
