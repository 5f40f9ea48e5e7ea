# For `promtool test rules`: a short failover stays quiet, and each kind of trouble fires its alert.
rule_files: [../docs/examples/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="ifmap", instance="calm"}', values: 1x20}
      - {series: 'ifmap_ready{instance="calm"}', values: 0 1x19}
      - {series: 'ifmap_state{instance="calm", state="held"}', values: 0x17 1 1 0}
      - {series: 'ifmap_data_age_seconds{instance="calm"}', values: 0x17 60 120 0}
      - {series: 'ifmap_sessions_lost_total{instance="calm", server="a"}', values: 0x17 1 2 2}
      - {series: 'ifmap_discovery_up{instance="calm"}', values: 1x17 0 0 0}
      - {series: 'ifmap_standby_ready{instance="calm"}', values: 1x14 0x5}
      - {series: 'ifmap_standby_differing_items{instance="calm", server="b"}', values: 0x14 500x5}
      - {series: 'ifmap_kept_items{instance="calm", kind="expected"}', values: 0x14 200x5}
      - {series: 'ifmap_kept_items{instance="calm", kind="unattached"}', values: 3x20}
      - {series: 'ifmap_disputed_items{instance="calm", cause="earlier_state"}', values: 0x17 2 2 2}
      - {series: 'ifmap_disputed_items{instance="calm", cause="unattached"}', values: 3x20}
      - {series: 'ifmap_truth_failures_total{instance="calm"}', values: 0x9 1x7 2 3 3}
      - {series: 'ifmap_relay_lag_seconds{instance="calm"}', values: 0x19 20}
      - {series: 'ifmap_relay_refusals_total{instance="calm"}', values: 0x18 1 1}
      - {series: 'ifmap_feed_failing{instance="calm", feed="bgp"}', values: 0x18 1 1}
      - {series: 'ifmap_feed_lag_seconds{instance="calm", feed="bgp"}', values: 0x19 30}
      - {series: 'ifmap_cache_up{instance="calm"}', values: 1x17 0 0 0}
      - {series: 'ifmap_feed_failing{instance="poisoned", feed="bgp"}', values: 1x20}
      - {series: 'ifmap_feed_lag_seconds{instance="poisoned", feed="bgp"}', values: 0+60x20}
      - {series: 'ifmap_feed_failing{instance="stuck", feed="(subgraphs)"}', values: 0x20}
      - {series: 'ifmap_feed_lag_seconds{instance="stuck", feed="(subgraphs)"}', values: 0x18 60 120}
      - {series: 'ifmap_feed_failing{instance="both", feed="(subgraphs)"}', values: 1x20}
      - {series: 'ifmap_feed_call_seconds{instance="both", feed="(subgraphs)"}', values: 0x18 60 120}
      - {series: 'ifmap_cache_up{instance="full"}', values: 0x20}
      - {series: 'ifmap_login_up{instance="mistyped"}', values: 0x20}
      - {series: 'ifmap_relay_lag_seconds{instance="unread"}', values: 0x18 60 120}
      - {series: 'ifmap_relay_refusals_total{instance="locked"}', values: 0+20x20}
      - {series: 'ifmap_kept_items{instance="stalled", kind="expected"}', values: 200x20}
      - {series: 'ifmap_disputed_items{instance="unfed", cause="earlier_state"}', values: 2x20}
      - {series: 'ifmap_truth_failures_total{instance="blind"}', values: 0+1x20}
      - {series: 'ifmap_standby_ready{instance="alone"}', values: 0x20}
      - {series: 'ifmap_standby_differing_items{instance="split", server="b"}', values: 3x9 stale}
      - {series: 'ifmap_standby_differing_items{instance="split", server="c"}', values: _x10 3x10}
      - {series: 'up{job="ifmap", instance="gone"}', values: 0x20}
      - {series: 'ifmap_state{instance="holding", state="held"}', values: 1x20}
      - {series: 'ifmap_data_age_seconds{instance="holding"}', values: 0+60x20}
      - {series: 'ifmap_ready{instance="new"}', values: 0x20}
      - {series: 'ifmap_discovery_up{instance="new"}', values: 0x20}
      - {series: 'ifmap_sessions_lost_total{instance="flapping", server="a"}', values: 0+1x20}
      - {series: 'ifmap_data_age_seconds{instance="flapping"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="IfmapClientDown", instance="gone"}', value: 1}
          - {labels: '{alertname="IfmapMassDeleteHeld", instance="holding"}', value: 1}
          - {labels: '{alertname="IfmapServerInThePast", instance="unfed"}', value: 1}
          - {labels: '{alertname="IfmapDataStale", instance="holding"}', value: 1}
          - {labels: '{alertname="IfmapNeverSynced", instance="new"}', value: 1}
          - {labels: '{alertname="IfmapDiscoveryFailing", instance="new"}', value: 1}
          - {labels: '{alertname="IfmapNoStandby", instance="alone"}', value: 1}
          - {labels: '{alertname="IfmapServersDiffer", instance="split"}', value: 1}
          - {labels: '{alertname="IfmapItemsKept", instance="stalled"}', value: 1}
          - {labels: '{alertname="IfmapTruthFailing", instance="blind"}', value: 1}
          - {labels: '{alertname="IfmapSubscriberBehind", instance="unread"}', value: 1}
          - {labels: '{alertname="IfmapRelayRefusing", instance="locked"}', value: 1}
          - {labels: '{alertname="IfmapFeedFailing", instance="poisoned"}', value: 1}
          - {labels: '{alertname="IfmapFeedBehind", instance="stuck"}', value: 1}
          - {labels: '{alertname="IfmapFeedFailing", instance="both"}', value: 1}
          - {labels: '{alertname="IfmapFeedBehind", instance="both"}', value: 1}
          - {labels: '{alertname="IfmapCacheNotSaved", instance="full"}', value: 1}
          - {labels: '{alertname="IfmapLoginRefused", instance="mistyped"}', value: 1}
          - {labels: '{alertname="IfmapSessionsFlapping", instance="flapping"}', value: 1}
