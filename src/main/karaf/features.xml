<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="waybill-@version@">
  <feature name="waybill" version="@version@" description="Runs jobs from RabbitMQ and keeps their record in PostgreSQL">
    <configfile finalname="${karaf.etc}/io.waybill.cfg">mvn:io.waybill/waybill/@version@/cfg</configfile>
    <!-- submit can read any file that Karaf can. -->
    <config name="org.apache.karaf.command.acl.waybill">
      submit = admin
      replay = manager
      cancel = manager
      pause = manager
      resume = manager
      erase = manager
      queue = manager
    </config>
    <bundle>mvn:io.waybill/waybill/@version@/jar/bundle</bundle>
  </feature>
</features>
