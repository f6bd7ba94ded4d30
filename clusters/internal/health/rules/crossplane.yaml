version: 1
rules:
- group: pkg.crossplane.io
  kinds: [Provider, Configuration, Function]
  checks:
  - when: self.condition('Installed').status != 'True'
    status: Progressing
    message: self.condition('Installed').cause
  - when: self.condition('Healthy').status == 'True'
    status: Healthy
  # Healthy is also False while a new package's pod starts.
  - status: Progressing
    message: self.condition('Healthy').cause
- group: apiextensions.crossplane.io
  kinds: [CompositeResourceDefinition]
  checks:
  - when: self.condition('Offered').status == 'False'
    status: Progressing
    message: self.condition('Offered').cause
  - when: self.condition('Established').status == 'True'
    status: Healthy
  - status: Progressing
    message: self.condition('Established').cause
- group: "*.crossplane.io"
  kinds: ["*"]
  conventions: true
  checks: &managed
  # Only managed resources have forProvider. Compositions and provider settings report nothing.
  - when: "!self.?spec.?forProvider.hasValue() && size(self.?status.orValue({})) == 0"
    status: Healthy
  - when: self.condition('Synced').reason == 'ReconcilePaused'
    status: Suspended
    message: "'reconciliation is paused'"
  # A reference to a resource that is still being made is reported as an error too.
  - when: self.condition('Synced').status == 'False' && !self.condition('Synced').message.contains('cannot resolve references')
    status: Degraded
    message: self.condition('Synced').cause
  - when: self.?spec.?forProvider.hasValue() && self.condition('Synced').status != 'True'
    status: Progressing
    message: self.condition('Synced').cause
  - when: self.condition('LastAsyncOperation').status == 'False'
    status: Degraded
    message: self.condition('LastAsyncOperation').cause
  # Ready is set by each provider, which need not move its observedGeneration.
  - when: self.status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
    status: Healthy
  - when: self.?spec.?forProvider.hasValue()
    status: Progressing
    message: self.condition('Ready').cause
- group: "*.upbound.io"
  kinds: ["*"]
  conventions: true
  checks: *managed
