# shellcheck shell=bash
# A throw-away CA, and one certificate for both servers. It names "localhost" and no address, so a
# client that checks host names refuses the same server as 127.0.0.1. The CA's key stays, to sign
# clients' certificates, whose common name the broker takes for the user.

tls_create() {
  command -v openssl >/dev/null || die '--tls needs openssl'
  mkdir "$data/tls"
  (
    cd "$data/tls" &&
      openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj '/CN=Waybill throw-away CA' \
        -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem &&
      openssl req -newkey rsa:2048 -nodes -subj /CN=localhost -keyout server.key -out server.csr &&
      openssl x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 365 \
        -extfile <(echo subjectAltName=DNS:localhost) -out server.pem &&
      rm server.csr
  ) >"$data/openssl.log" 2>&1 || { cat "$data/openssl.log" >&2; die 'openssl failed; its output is above'; }
}
