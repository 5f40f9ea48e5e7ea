# Prometheus alert rules for clients that are scraped as the job "ifmap". runbook.md says what to do about each.
groups:
  - name: ifmap
    rules:
      - alert: IfmapClientDown
        expr: up{job="ifmap"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer"}

      # Sooner than the hold time, after which a server with the marker is believed.
      - alert: IfmapMassDeleteHeld
        expr: ifmap_state{state="held"} == 1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} holds back a mass delete"}

      # Longer than a refill and the refill period together.
      - alert: IfmapDataStale
        expr: ifmap_data_age_seconds > 900
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has not been in sync for 15 minutes"}

      - alert: IfmapNeverSynced
        expr: ifmap_ready == 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has no confirmed graph"}

      - alert: IfmapSessionsFlapping
        expr: sum without (server) (increase(ifmap_sessions_lost_total[15m])) > 5 and ifmap_data_age_seconds < 60
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} keeps losing its session. Does another client use its user?"}

      - alert: IfmapDiscoveryFailing
        expr: ifmap_discovery_up == 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} cannot refresh its list of servers"}
