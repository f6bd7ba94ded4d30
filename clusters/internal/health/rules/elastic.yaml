version: 1
rules:
- group: elasticsearch.k8s.elastic.co
  kinds: [Elasticsearch]
  checks:
  - when: self.status.phase in ['Invalid', 'Stalled']
    status: Degraded
    message: &phase "'its phase is ' + self.status.phase"
  - when: self.status.phase != 'Ready'
    status: Progressing
    message: *phase
  - when: self.status.health == 'red'
    status: Degraded
    message: &health "'its health is ' + self.status.health"
  - when: self.status.health != 'green'
    status: Progressing
    message: *health
  - when: self.condition('ReconciliationComplete').status == 'False'
    status: Progressing
    message: self.condition('ReconciliationComplete').cause
  - status: Healthy
- group: "*.k8s.elastic.co"
  kinds: [Agent, ApmServer, Beat, ElasticMapsServer, EnterpriseSearch, Kibana, Logstash]
  checks:
  # Red means that no pod is available, as at every first start.
  - when: self.status.health != 'green'
    status: Progressing
    message: *health
  - when: self.status.?availableNodes.orValue(0) < self.?spec.?count.orValue(0)
    status: Progressing
    message: "'not every pod is available'"
  - status: Healthy
