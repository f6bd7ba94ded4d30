apiVersion: v1
kind: ConfigMap
metadata:
  name: flotilla-health-rules
data:
  ours.yaml: |
    version: 1
    rules:
    - group: example.com
      kinds: [Database]
      checks:
      - when: self.status.phase == 'Corrupt'
        status: Degraded
        message: self.status.error
      - when: self.condition('Serving').status == 'True'
        status: Healthy
      - status: Progressing
        message: self.condition('Serving').cause
    # Our ingress controller reports no address.
    - group: networking.k8s.io
      kinds: [Ingress]
      checks:
      - status: Healthy
