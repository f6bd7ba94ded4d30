version: 1
rules:
- group: gateway.networking.k8s.io
  kinds: [GatewayClass]
  checks:
  - &refused
    when: self.condition('Accepted').status == 'False' && !(self.condition('Accepted').reason in ['Pending', 'Waiting'])
    status: Degraded
    message: self.condition('Accepted').cause
  - &unaccepted
    when: self.condition('Accepted').status != 'True'
    status: Progressing
    message: self.condition('Accepted').cause
  - status: Healthy
- group: gateway.networking.k8s.io
  kinds: [Gateway]
  checks:
  - *refused
  - *unaccepted
  - when: self.condition('Programmed').status == 'False' && self.condition('Programmed').reason in ['Invalid', 'AddressNotUsable']
    status: Degraded
    message: self.condition('Programmed').cause
  - when: self.condition('ResolvedRefs').status == 'False'
    status: Progressing
    message: self.condition('ResolvedRefs').cause
  - when: self.condition('Programmed').status != 'True'
    status: Progressing
    message: self.condition('Programmed').cause
  - when: self.status.?listeners.orValue([]).exists(l, l.conditions.exists(c, c.type == 'Conflicted' && c.status == 'True'))
    status: Degraded
    message: "'listener ' + self.status.listeners.filter(l, l.conditions.exists(c, c.type == 'Conflicted' && c.status == 'True'))[0].name + ' conflicts with another'"
  # A listener's certificate may still be on its way.
  - when: self.status.?listeners.orValue([]).exists(l, l.conditions.exists(c, c.type in ['Accepted', 'Programmed', 'ResolvedRefs'] && (c.status != 'True' || !self.current(c))))
    status: Progressing
    message: >-
      self.status.listeners.map(l, l.conditions.filter(c, c.type in ['Accepted', 'Programmed', 'ResolvedRefs'] && c.status != 'True')
        .map(c, 'listener ' + l.name + ': ' + c.reason + ': ' + c.message)).filter(causes, size(causes) > 0)[0][0]
  - status: Healthy
- group: gateway.networking.k8s.io
  kinds: ["*Route"]
  checks:
  - when: size(self.spec.?parentRefs.orValue([])) == 0
    status: Healthy
  # An entry for a parent that the route has left may stay behind, and so only the named parents count.
  - when: >-
      !self.spec.parentRefs.all(ref, self.?status.?parents.orValue([]).exists(p,
        p.parentRef.name == ref.name && p.parentRef.?sectionName.orValue('') == ref.?sectionName.orValue('') &&
        p.parentRef.?namespace.orValue(self.metadata.?namespace.orValue('')) == ref.?namespace.orValue(self.metadata.?namespace.orValue('')) &&
        p.conditions.exists(c, c.type == 'Accepted' && c.status != 'Unknown' && c.reason != 'Pending' && self.current(c))))
    status: Progressing
    message: "'not every parent has answered yet'"
  - when: >-
      self.status.parents.exists(p, p.conditions.exists(c, c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' && self.current(c)))
    status: Degraded
    message: >-
      self.status.parents.map(p, p.conditions.filter(c, c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False')
        .map(c, p.parentRef.name + ': ' + c.reason + ': ' + c.message)).filter(causes, size(causes) > 0)[0][0]
  - when: >-
      self.status.parents.exists(p, p.conditions.exists(c, c.type == 'PartiallyInvalid' && c.status == 'True' && self.current(c)))
    status: Degraded
    message: "'a parent has dropped some of its rules as invalid'"
  - when: self.status.parents.exists(p, p.conditions.exists(c, c.type == 'Programmed' && c.status != 'True' && self.current(c)))
    status: Progressing
    message: "'not every parent has programmed it yet'"
  - status: Healthy
- group: gateway.networking.k8s.io
  kinds: [BackendTLSPolicy]
  checks:
  - when: >-
      self.?status.?ancestors.orValue([]).exists(a, a.conditions.exists(c, c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False' &&
        c.reason != 'Pending' && self.current(c)))
    status: Degraded
    message: >-
      self.status.ancestors.map(a, a.conditions.filter(c, c.status == 'False').map(c, c.reason + ': ' + c.message)).filter(causes, size(causes) > 0)[0][0]
  # A policy for a Service that no route uses has no ancestors, and never gets a status.
  - when: >-
      self.?status.?ancestors.orValue([]).all(a, a.conditions.exists(c, c.type == 'Accepted' && c.status == 'True' && self.current(c)))
    status: Healthy
  - status: Progressing
    message: "'not every Gateway has accepted it yet'"
