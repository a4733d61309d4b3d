select (extract(epoch from now()) * 1000000)::bigint as micros
