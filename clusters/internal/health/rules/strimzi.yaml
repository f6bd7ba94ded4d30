version: 1
rules:
- group: kafka.strimzi.io
  kinds: [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, "KafkaMirrorMaker*", KafkaRebalance, KafkaTopic, KafkaUser]
  checks:
  - when: self.condition('ReconciliationPaused').status == 'True'
    status: Suspended
    message: "'reconciliation is paused'"
  - when: self.condition('ProposalReady').status == 'True'
    status: Suspended
    message: "'the proposal waits for approval'"
  # A new cluster is NotReady with this reason. Any other reason is an exception that ended a reconciliation.
  - when: self.condition('NotReady').reason == 'Creating'
    status: Progressing
    message: self.condition('NotReady').cause
  - when: self.condition('NotReady').status == 'True'
    status: Degraded
    message: self.condition('NotReady').cause
  - when: self.condition('Ready').status == 'False'
    status: Degraded
    message: self.condition('Ready').cause
  - when: self.?status.?connectorStatus.?tasks.orValue([]).exists(t, t.state == 'FAILED')
    status: Degraded
    message: "'a task of the connector has failed'"
  - when: self.condition('Ready').status == 'True'
    status: Healthy
  - status: Progressing
    message: self.condition('Ready').cause
