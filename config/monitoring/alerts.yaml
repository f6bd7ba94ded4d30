# A Prometheus rule file. The label namespace, which Kubernetes' service discovery adds, keeps installations apart.
groups:
  - name: flotilla
    rules:
      - alert: FlotillaUnowned
        # Every replica counts all keys, and one that has lost the hub counts too many.
        expr: min by (namespace, kind) (flotilla_shard_unowned) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica serves {{ $value }} of the {{ $labels.kind }}s."
          runbook: docs/monitoring.md#flotillaunowned
      - alert: FlotillaRolloutStuck
        # The reason is left out, because it changes with each restart of a failing pod.
        expr: >-
          max by (namespace, set, step)
          (flotilla_rollout_waiting_seconds{reason!~"Approval|Window|Paused|Pinned|Aborted|RolledBack|Soak|Analysis|AppHeld"}) > 900
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Set {{ $labels.set }} has been stuck for over 15 minutes."
          runbook: docs/monitoring.md#flotillarolloutstuck
      - alert: FlotillaAppsHeld
        # The series ends with a cluster's claim. The range keeps a failover from starting the four hours anew.
        expr: max by (namespace, reason) (max_over_time(flotilla_app_held{reason=~"WritesSuspended|Overtaken|AwaitingConfirmation|AwaitingSuccessor"}[5m])) > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "For 4 hours some apps have read {{ $labels.reason }}, and wait for a person."
          runbook: docs/monitoring.md#flotillaappsheld
      - alert: FlotillaCacheStale
        expr: >-
          max by (namespace, cluster) (flotilla_cluster_seconds_since_contact) > 60
          or max by (namespace, cluster) (flotilla_cache_unknown_kinds) > 0
          or max by (namespace, cluster) (increase(flotilla_cache_audit_differences_total[30m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "What flotilla knows of cluster {{ $labels.cluster }} is out of date."
          runbook: docs/monitoring.md#flotillacachestale
      - alert: FlotillaSourceFailing
        # A share of all requests would hide one broken repository among many.
        expr: sum by (namespace, type) (increase(flotilla_source_requests_total{result!="ok"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Requests to a {{ $labels.type }} source have been failing for 15 minutes."
          runbook: docs/monitoring.md#flotillasourcefailing
      - alert: FlotillaRingSplit
        expr: max by (namespace) (flotilla_shard_members{state="unheard"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Some replicas hold a Lease and cannot hear each other.
          runbook: docs/monitoring.md#flotillaringsplit
      - alert: FlotillaAbsent
        expr: absent(flotilla_shard_members)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of flotilla reports, so no other alert can fire.
          runbook: docs/monitoring.md#flotillaabsent
