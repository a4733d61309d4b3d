<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="waybill-@version@">
  <feature name="waybill" version="@version@" description="Runs jobs from RabbitMQ and keeps their record in PostgreSQL">
    <configfile finalname="${karaf.etc}/io.waybill.cfg">mvn:io.waybill/waybill/@version@/cfg</configfile>
    <!-- submit can read any file that Karaf can. append gives an older install the roles of new commands. -->
    <config name="org.apache.karaf.command.acl.waybill" append="true">
      submit = admin
      replay = manager
      cancel = manager
      signal = manager
      signals = manager
      show[/.*--step.*/] = manager
      pause = manager
      resume = manager
      budget = manager
      erase = manager
      queue = manager
    </config>
    <bundle>mvn:io.waybill/waybill/@version@/jar/bundle</bundle>
  </feature>
</features>
