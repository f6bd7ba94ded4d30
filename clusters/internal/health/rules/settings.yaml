version: 1
# These kinds declare a status that their controllers write only if told to, so a new one is not waited for.
rules:
- group: "*.istio.io"
  kinds: [AuthorizationPolicy, DestinationRule, EnvoyFilter, Gateway, PeerAuthentication, RequestAuthentication, ServiceEntry, Sidecar, Telemetry, VirtualService]
  checks: [{status: Healthy}]
- group: monitoring.coreos.com
  kinds: [AlertmanagerConfig, PodMonitor, Probe, PrometheusRule, ScrapeConfig, ServiceMonitor]
  checks: [{status: Healthy}]
# These have no status.
- group: traefik.io
  kinds: ["*"]
  checks: [{status: Healthy}]
- group: argoproj.io
  kinds: [AppProject, "*Template"]
  checks: [{status: Healthy}]
- group: "*cluster.x-k8s.io"
  kinds: ["*Template"]
  checks: [{status: Healthy}]
- group: notification.toolkit.fluxcd.io
  kinds: [Alert, Provider]
  checks: [{status: Healthy}]
# Its conditions are about recommendations, which take hours of metrics.
- group: autoscaling.k8s.io
  kinds: [VerticalPodAutoscaler]
  checks:
  - when: self.condition('ConfigUnsupported').status == 'True'
    status: Degraded
    message: self.condition('ConfigUnsupported').cause
  - status: Healthy
