rule_files: [../../../../config/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a cluster is unowned only if every replica says so, and for longer than a failover
    interval: 1m
    input_series:
      - {series: 'flotilla_shard_unowned{kind="FleetCluster", instance="a"}', values: 2x20}
      - {series: 'flotilla_shard_unowned{kind="FleetCluster", instance="b"}', values: 0x4 2 0x3 2x10}
    alert_rule_test:
      - {alertname: FlotillaUnowned, eval_time: 4m}
      - {alertname: FlotillaUnowned, eval_time: 5m}
      - alertname: FlotillaUnowned
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, kind: FleetCluster}
            exp_annotations: {summary: No replica serves 2 of the FleetClusters., runbook: "docs/monitoring.md#flotillaunowned"}
  - name: a failure is stuck, also across a failover and a change of reason, and a gate is not
    interval: 1m
    input_series:
      - {series: 'flotilla_rollout_waiting_seconds{set="shop", step="prod", reason="AppFailed", instance="a"}', values: 0+60x16 stale}
      - {series: 'flotilla_rollout_waiting_seconds{set="shop", step="prod", reason="AppProgressing", instance="b"}', values: _x17 1020+60x5}
      - {series: 'flotilla_rollout_waiting_seconds{set="till", step="prod", reason="Approval"}', values: 9000+60x20}
      - {series: 'flotilla_rollout_waiting_seconds{set="mail", step="prod", reason="Soak"}', values: 9000+60x20}
    alert_rule_test:
      - {alertname: FlotillaRolloutStuck, eval_time: 15m}
      - alertname: FlotillaRolloutStuck
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, set: shop, step: prod}
            exp_annotations: {summary: "Set shop has been stuck for over 15 minutes.", runbook: "docs/monitoring.md#flotillarolloutstuck"}
  - name: a forgotten brake is seen, also across a failover, and one that is lifted in time is not
    interval: 1m
    input_series:
      - {series: 'flotilla_app_held{namespace="one", reason="WritesSuspended", instance="a"}', values: 3x100 stale}
      - {series: 'flotilla_app_held{namespace="one", reason="WritesSuspended", instance="b"}', values: _x103 3x150}
      - {series: 'flotilla_app_held{namespace="one", reason="KeepingCluster"}', values: 1x250}
      - {series: 'flotilla_app_held{namespace="three", reason="AwaitingConfirmation"}', values: 1x250}
      - {series: 'flotilla_app_held{namespace="two", reason="WritesSuspended"}', values: 1x200 stale}
    alert_rule_test:
      - {alertname: FlotillaAppsHeld, eval_time: 239m}
      - alertname: FlotillaAppsHeld
        eval_time: 241m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: one, reason: WritesSuspended}
            exp_annotations:
              summary: For 4 hours some apps have read WritesSuspended, and wait for a person.
              runbook: docs/monitoring.md#flotillaappsheld
          - exp_labels: {severity: warning, namespace: three, reason: AwaitingConfirmation}
            exp_annotations:
              summary: For 4 hours some apps have read AwaitingConfirmation, and wait for a person.
              runbook: docs/monitoring.md#flotillaappsheld
  - name: silence, a failed watch and a wrong object each make a cache stale
    interval: 1m
    input_series:
      - {series: 'flotilla_cluster_seconds_since_contact{cluster="fine"}', values: 4x20}
      - {series: 'flotilla_cache_audit_differences_total{cluster="fine"}', values: 3x20}
      - {series: 'flotilla_cluster_seconds_since_contact{cluster="silent"}', values: 4+60x20}
      - {series: 'flotilla_cache_unknown_kinds{cluster="blind"}', values: 1x20}
      - {series: 'flotilla_cache_audit_differences_total{cluster="wrong"}', values: 0 1x20}
    alert_rule_test:
      - {alertname: FlotillaCacheStale, eval_time: 4m}
      - alertname: FlotillaCacheStale
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: silent}
            exp_annotations: {summary: What flotilla knows of cluster silent is out of date., runbook: "docs/monitoring.md#flotillacachestale"}
          - exp_labels: {severity: warning, cluster: blind}
            exp_annotations: {summary: What flotilla knows of cluster blind is out of date., runbook: "docs/monitoring.md#flotillacachestale"}
          - exp_labels: {severity: warning, cluster: wrong}
            exp_annotations: {summary: What flotilla knows of cluster wrong is out of date., runbook: "docs/monitoring.md#flotillacachestale"}
  - name: one source that keeps failing among many is seen, and a short outage is not
    interval: 1m
    input_series:
      - {series: 'flotilla_source_requests_total{type="git", result="ok"}', values: 0+500x30}
      - {series: 'flotilla_source_requests_total{type="git", result="error"}', values: 0+1x30}
      - {series: 'flotilla_source_requests_total{type="oci", result="ok"}', values: 0+500x30}
      - {series: 'flotilla_source_requests_total{type="oci", result="unavailable"}', values: 0+50x3 150x26}
    alert_rule_test:
      - {alertname: FlotillaSourceFailing, eval_time: 14m}
      - alertname: FlotillaSourceFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, type: git}
            exp_annotations: {summary: Requests to a git source have been failing for 15 minutes., runbook: "docs/monitoring.md#flotillasourcefailing"}
  - name: a ring is split if any replica misses another, in that installation alone
    interval: 1m
    input_series:
      - {series: 'flotilla_shard_members{namespace="one", state="unheard", instance="a"}', values: 0x10}
      - {series: 'flotilla_shard_members{namespace="one", state="unheard", instance="b"}', values: 1x10}
      - {series: 'flotilla_shard_members{namespace="two", state="unheard"}', values: 0x10}
      - {series: 'flotilla_shard_members{namespace="two", state="draining"}', values: 1x10}
    alert_rule_test:
      - {alertname: FlotillaRingSplit, eval_time: 4m}
      - alertname: FlotillaRingSplit
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: one}
            exp_annotations: {summary: Some replicas hold a Lease and cannot hear each other., runbook: "docs/monitoring.md#flotillaringsplit"}
  - name: the end of all replicas is seen
    interval: 1m
    input_series:
      - {series: 'flotilla_shard_members{state="ring"}', values: 3x10 stale}
    alert_rule_test:
      - {alertname: FlotillaAbsent, eval_time: 14m}
      - alertname: FlotillaAbsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No replica of flotilla reports, so no other alert can fire.", runbook: "docs/monitoring.md#flotillaabsent"}
