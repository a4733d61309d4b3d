select seq from waybill.job where dispatch_at = 'infinity' order by dispatch_at, seq limit 1
