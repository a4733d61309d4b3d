-- The next children of some jobs, of every stage: the rest of one parent's, and then the later parents'.
(select seq, parent, parent_stage, place from waybill.job
 where parent = :?parent and (parent_stage, place) > (:?stage, :?place)
 order by parent_stage, place limit :?most)
union all
(select seq, parent, parent_stage, place from waybill.job
 where parent = any (array(select p from unnest(:?parents::bigint[]) as p where p > :?parent))
 order by parent, parent_stage, place limit :?most)
order by parent, parent_stage, place
limit :?most
