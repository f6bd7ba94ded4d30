version: 1
rules:
# A state is a word or its number: Pending 0, Accepted 1, Rejected 2, Warning 3. Newer versions give one for each controller.
- group: "g*.solo.io"
  kinds: [Gateway, MatchableHttpGateway, Proxy, RouteOption, RouteTable, Settings, Upstream, UpstreamGroup, VirtualHostOption, VirtualService]
  checks:
  - when: self.status.?state.orValue(0) in [2, 3, 'Rejected', 'Warning']
    status: Degraded
    message: self.status.reason
  - when: self.status.?statuses.orValue({}).exists(by, self.status.statuses[by].?state.orValue(0) in [2, 3, 'Rejected', 'Warning'])
    status: Degraded
    message: self.status.statuses.map(by, self.status.statuses[by].?reason.orValue('')).join(' ')
  - when: >-
      self.status.?state.orValue(0) in [1, 'Accepted'] || size(self.status.?statuses.orValue({})) > 0 &&
      self.status.statuses.all(by, self.status.statuses[by].?state.orValue(0) in [1, 'Accepted'])
    status: Healthy
  - status: Progressing
    message: "'it has not been accepted yet'"
