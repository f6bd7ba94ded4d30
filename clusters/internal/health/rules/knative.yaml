version: 1
rules:
- group: "*.knative.dev"
  kinds: [Broker, "*Channel", Configuration, DomainMapping, "Knative*", Parallel, Revision, Route, Sequence, Service, SinkBinding, "*Source", Subscription, Trigger]
  checks:
  - when: self.condition('Ready').status == 'True'
    status: Healthy
  # The operator's own kinds are False while their Deployments start. For all others Unknown means
  # under way, and False means failed.
  - when: self.condition('Ready').status == 'False' && !(self.kind.startsWith('Knative') && self.condition('Ready').reason == 'NotReady')
    status: Degraded
    message: self.condition('Ready').cause
  - status: Progressing
    message: self.condition('Ready').cause
