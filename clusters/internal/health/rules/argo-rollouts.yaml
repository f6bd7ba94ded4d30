version: 1
rules:
- group: argoproj.io
  kinds: [Rollout]
  # Before 1.0 there was no phase, and observedGeneration was a hash.
  conventions: true
  checks:
  - when: >-
      !self.?status.?observedGeneration.hasValue() ||
      has(self.status.phase) && string(self.status.observedGeneration) != string(self.metadata.generation)
    status: Progressing
    message: "'its controller has not yet seen the change'"
  # With workloadRef, the pod template is in a Deployment, whose generation the controller notes here.
  - when: >-
      has(self.spec.workloadRef) && self.status.?workloadObservedGeneration.orValue('') !=
      self.metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue('')
    status: Progressing
    message: "'its controller has not yet seen the change to the workload'"
  - when: self.status.?phase.orValue('') == 'Healthy'
    status: Healthy
  - when: self.status.?phase.orValue('') == 'Degraded'
    status: Degraded
    message: self.status.message
  - when: self.status.?phase.orValue('') == 'Paused'
    status: Suspended
    message: self.status.message
  - when: has(self.status.phase)
    status: Progressing
    message: self.status.message
- group: argoproj.io
  kinds: [AnalysisRun, Experiment]
  checks:
  - when: self.status.phase == 'Successful'
    status: Healthy
  - when: self.status.phase in ['Failed', 'Error']
    status: Degraded
    message: self.status.message
  - when: self.status.phase == 'Inconclusive'
    status: Suspended
    message: "'the result is inconclusive'"
  - status: Progressing
    message: "'it has not finished'"
