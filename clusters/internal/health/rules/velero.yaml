version: 1
# Velero's CRDs declare no status subresource, so only a rule makes a new object wait.
rules:
- group: velero.io
  kinds: [Backup, Restore]
  checks:
  - when: self.status.phase == 'Completed'
    status: Healthy
  - &failed
    when: self.status.phase.contains('Failed')
    status: Degraded
    message: "([self.status.phase] + self.status.?validationErrors.orValue([]) + self.status.?failureReason.optMap(why, [why]).orValue([])).join(': ')"
  - &waiting
    status: Progressing
    message: "'its phase is ' + self.status.phase"
- group: velero.io
  kinds: [Schedule]
  checks:
  - when: self.?spec.?paused.orValue(false) || self.status.phase == 'Enabled'
    status: Healthy
  - *failed
  - *waiting
- group: velero.io
  kinds: [BackupStorageLocation]
  checks:
  - when: self.?spec.?validationFrequency.orValue('') in ['0', '0s'] || self.status.phase == 'Available'
    status: Healthy
  - when: self.status.phase == 'Unavailable'
    status: Degraded
    message: self.status.message
  - *waiting
- group: velero.io
  kinds: [VolumeSnapshotLocation]
  checks: [{status: Healthy}]
