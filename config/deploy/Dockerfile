# A worker. Build it from an unpacked archive, with your routes in routes/:
#   docker build -f config/deploy/Dockerfile -t waybill .
#   docker run -e WAYBILL_AMQP_URL -e WAYBILL_DB_URL --stop-timeout -1 waybill
# Without that option, Docker kills running jobs 10 s into a stop, and they run again.
# A JRE cannot compile .java files in routes/. If you have any, take eclipse-temurin:25-jdk.
# This file has never been built or run.
FROM eclipse-temurin:25-jre
WORKDIR /opt/waybill
COPY bin/waybill bin/
COPY lib/waybill.jar lib/
COPY routes routes
USER 65534
ENTRYPOINT ["bin/waybill"]
CMD ["run"]
