version: 1
# These kinds declare a status that their controllers write only if told to, so a new one is not waited for.
rules:
- group: "*.istio.io"
  kinds: [AuthorizationPolicy, DestinationRule, EnvoyFilter, Gateway, PeerAuthentication, RequestAuthentication, ServiceEntry, Sidecar, Telemetry, VirtualService]
  checks: [{status: Healthy}]
- group: monitoring.coreos.com
  kinds: [AlertmanagerConfig, PodMonitor, Probe, PrometheusRule, ScrapeConfig, ServiceMonitor]
  checks: [{status: Healthy}]
