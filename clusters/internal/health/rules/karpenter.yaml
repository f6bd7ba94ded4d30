version: 1
rules:
- group: "karpenter.*"
  kinds: [NodePool, "*NodeClass"]
  checks:
  # Before v1 there were no conditions.
  - when: "!self.apiVersion.endsWith('/v1') && !self.?status.?conditions.hasValue()"
    status: Healthy
  - when: self.condition('ValidationSucceeded').status == 'False'
    status: Degraded
    message: self.condition('ValidationSucceeded').cause
  # This one is no part of Ready, and is Unknown until a node has been launched.
  - when: self.condition('NodeRegistrationHealthy').status == 'False'
    status: Degraded
    message: self.condition('NodeRegistrationHealthy').cause
  # A pool is also not ready while its class is on its way.
  - when: self.kind != 'NodePool' && self.condition('Ready').status == 'False'
    status: Degraded
    message: self.condition('Ready').cause
  - when: self.condition('Ready').status == 'True'
    status: Healthy
  - status: Progressing
    message: self.condition('Ready').cause
