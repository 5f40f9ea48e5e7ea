# Prometheus alert rules for clients that are scraped as the job "ifmap". runbook.md says what to do about each.
groups:
  - name: ifmap
    rules:
      - alert: IfmapClientDown
        expr: up{job="ifmap"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer"}

      # Longer than a refill, which ends a hold by itself.
      - alert: IfmapMassDeleteHeld
        expr: ifmap_state{state="held"} == 1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} holds back a mass delete"}

      - alert: IfmapServerInThePast
        expr: ifmap_disputed_items{cause="earlier_state"} > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The server of {{ $labels.instance }} would take {{ $value }} items back"}

      - alert: IfmapServerStale
        expr: ifmap_disputed_items{cause="stale"} > 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "The server of {{ $labels.instance }} has missed {{ $value }} changes"}

      # Longer than a refill and the refill period together.
      - alert: IfmapDataStale
        expr: ifmap_data_age_seconds > 900
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has not been in sync for 15 minutes"}

      - alert: IfmapNeverSynced
        expr: ifmap_ready == 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has no confirmed graph, or its feeds have not dealt with it"}

      - alert: IfmapSessionsFlapping
        expr: sum without (server) (increase(ifmap_sessions_lost_total[15m])) > 5 and ifmap_data_age_seconds < 60
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} keeps losing its session. Does another client use its user?"}

      # These two need --standby. Both wait for longer than a refill.
      - alert: IfmapNoStandby
        expr: ifmap_standby_ready == 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} has had no standby that could take over for 15 minutes"}

      - alert: IfmapServersDiffer
        expr: max without (server) (ifmap_standby_differing_items) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} finds that two servers differ in {{ $value }} items"}

      # These two need --contrail-api. The first waits for longer than a refill.
      - alert: IfmapItemsKept
        expr: ifmap_kept_items{kind="expected"} > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} keeps {{ $value }} items that its server lacks"}

      # Not ifmap_truth_up, which one good answer among bad ones sets to 1.
      - alert: IfmapTruthFailing
        expr: increase(ifmap_truth_failures_total[3m]) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} gets no clear answer from its source of truth"}

      # These two are for a relay. The first fires before the idle timeout drops a subscriber that does not read.
      - alert: IfmapSubscriberBehind
        expr: ifmap_relay_lag_seconds > 60
        labels: {severity: page}
        annotations: {summary: "A subscriber of {{ $labels.instance }} is over a minute behind"}

      - alert: IfmapRelayRefusing
        expr: increase(ifmap_relay_refusals_total[3m]) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} keeps refusing a client, for its login, its TLS or a limit"}

      # These two are about the application: the graph may be right, and what it has made of it wrong.
      - alert: IfmapFeedFailing
        expr: ifmap_feed_failing > 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "The feed {{ $labels.feed }} of {{ $labels.instance }} throws, or has lost changes"}

      # A feed that fails lags too, and has its alert above. But one of many subgraphs may be stuck meanwhile.
      - alert: IfmapFeedBehind
        expr: (ifmap_feed_lag_seconds > 60 and ifmap_feed_failing == 0) or ifmap_feed_call_seconds > 60
        labels: {severity: page}
        annotations: {summary: "The feed {{ $labels.feed }} of {{ $labels.instance }} is over a minute behind"}

      - alert: IfmapCacheNotSaved
        expr: ifmap_cache_up == 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} cannot save its cache, and would restart from an old graph"}

      - alert: IfmapLoginRefused
        expr: ifmap_login_up == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has a new login that fails, and could not fail over"}

      - alert: IfmapDiscoveryFailing
        expr: ifmap_discovery_up == 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} cannot refresh its list of servers"}
