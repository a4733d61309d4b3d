# At 02:00 in Berlin, totals the sales of the day before. Create the tables in schema.sql first.
- route:
    id: daily-totals
    from:
      uri: waybill:daily-totals
      parameters:
        cron: "0 2 * * *"
        zone: Europe/Berlin
        onCommit: direct:store-total
      steps:
        # The day comes from the job's tick and not from the clock, so a late run or a replay totals the same one.
        - setBody: {simple: "${body[tick]}"}
        - to: >-
            sql:select cast(day as text), coalesce(sum(amount), 0) as amount
            from (select date(cast(# as timestamptz) at time zone 'Europe/Berlin') - 1 as day) yesterday
            left join sale on date(sale.at at time zone 'Europe/Berlin') = day
            group by yesterday.day?outputType=SelectOne
- route:
    id: store-total
    from:
      uri: direct:store-total
      steps:
        - to: >-
            sql:insert into daily_total values (cast(:#day as date), :#amount)
            on conflict (day) do update set amount = excluded.amount
