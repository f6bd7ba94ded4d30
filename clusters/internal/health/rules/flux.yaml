version: 1
rules:
- group: "*.toolkit.fluxcd.io"
  kinds: [Bucket, GitRepository, HelmChart, HelmRelease, HelmRepository, "Image*", Kustomization, OCIRepository, Receiver]
  checks:
  # Such a repository is only an address, and is never reconciled.
  - when: self.kind == 'HelmRepository' && self.?spec.?type.orValue('') == 'oci'
    status: Healthy
  - when: self.?spec.?suspend.orValue(false)
    status: Suspended
    message: "'it is suspended'"
  - when: self.condition('Stalled').status == 'True'
    status: Degraded
    message: self.condition('Stalled').cause
  # Ready is Unknown during an attempt, and False after one that failed, although Flux will try again.
  - when: self.condition('Ready').status == 'False' && !(self.condition('Ready').reason in ['DependencyNotReady', 'Progressing', 'SourceNotReady', 'HelmChartNotReady'])
    status: Degraded
    message: self.condition('Ready').cause
  - when: self.condition('Ready').status == 'True' && self.condition('Reconciling').status != 'True'
    status: Healthy
  - status: Progressing
    message: self.condition('Ready').cause
