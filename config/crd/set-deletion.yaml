# In the foreground, the garbage collector deletes all of a set's apps at once, before another set can take them over.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: flotilla-set-deletion
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [flotilla.dev]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [fleetsets]
  validations:
    - expression: >-
        !has(request.options) || !has(request.options.propagationPolicy) || request.options.propagationPolicy != 'Foreground' ||
        !has(oldObject.status) || !has(oldObject.status.apps) || oldObject.status.apps == 0
      message: >-
        a deletion in the foreground would delete all of the set's apps at once, also those that another set is to take over:
        leave out --cascade=foreground, since the set waits for its apps in any case
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: flotilla-set-deletion
spec:
  policyName: flotilla-set-deletion
  validationActions: [Deny]
