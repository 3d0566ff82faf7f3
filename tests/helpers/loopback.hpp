#pragma once

#include <netinet/in.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include "tourney/support/descriptor.hpp"
#include "tourney/support/http.hpp"
#include "tourney/support/url.hpp"

namespace testing {

template <class T>
using openssl_owner = std::unique_ptr<T, void (*)(T*)>;

/// These variables and no others, so that no test sees the machine's keys or proxies.
inline tourney::detail::environment only(std::map<std::string, std::string> const& variables = {}) {
  return {[variables](char const* name) {
    auto const found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.c_str();
  }};
}

/// Writes a new key and its self-signed certificate to one PEM file, and gives its path.
inline std::filesystem::path make_identity(std::filesystem::path const& path,
                                           char const* subject = "IP:127.0.0.1") {
  openssl_owner<EVP_PKEY> const key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                    EVP_PKEY_free);
  openssl_owner<X509> const owned(X509_new(), X509_free);
  X509* const certificate = owned.get();
  X509_set_version(certificate, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_set_pubkey(certificate, key.get());
  openssl_owner<X509_NAME> const name(X509_NAME_new(), X509_NAME_free);
  X509_NAME_add_entry_by_txt(name.get(), "CN", MBSTRING_ASC,
                             reinterpret_cast<unsigned char const*>(path.stem().c_str()), -1, -1,
                             0);
  X509_set_subject_name(certificate, name.get());
  X509_set_issuer_name(certificate, name.get());
  openssl_owner<X509_EXTENSION> const hosts(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, subject), X509_EXTENSION_free);
  X509_add_ext(certificate, hosts.get(), -1);
  X509_sign(certificate, key.get(), EVP_sha256());
  openssl_owner<BIO> const file(BIO_new_file(path.c_str(), "w"), BIO_free_all);
  PEM_write_bio_X509(file.get(), certificate);
  PEM_write_bio_PrivateKey(file.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  return path;
}

struct seen_request {
  std::string line;                       ///< As in "POST /v1/messages".
  tourney::detail::http_headers headers;  ///< With names in lower case.
  std::string body;
};

struct canned {
  enum class manner { whole, dropped, silent, trickled };
  int status = 200;
  std::string body = "{}";
  tourney::detail::http_headers headers{};
  manner how = manner::whole;
};

struct loopback_setup {
  std::filesystem::path identity{};        ///< Speaks TLS with this key and certificate.
  std::filesystem::path trusted_client{};  ///< Demands this certificate.
  bool tunnels = false;                    ///< Poses as a proxy, and as the origin behind it.
};

/// An HTTP server on 127.0.0.1 that serves one connection at a time. It is written on sockets,
/// because httplib's server ignores SIGPIPE for the whole process and answers `Expect`, and so
/// would hide those faults of a client.
class loopback {
 public:
  using handler = std::function<canned(seen_request const&)>;

  explicit loopback(handler answer, loopback_setup setup = {})
      : answer_(std::move(answer)), setup_(std::move(setup)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), 16) != 0 ||
        ::getsockname(listener_.get(), generic, &size) != 0) {
      tourney::detail::throw_errno("cannot listen on the loopback interface");
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::thread([this] { serve(); });
  }

  /// Answers with each of these in turn, and then repeats the last.
  explicit loopback(std::vector<canned> const& script, loopback_setup setup = {})
      : loopback(
            [script, at = std::size_t{0}](seen_request const&) mutable {
              return script[std::min(at++, script.size() - 1)];
            },
            std::move(setup)) {}

  ~loopback() {
    ::shutdown(listener_.get(), SHUT_RDWR);
    thread_.join();
  }

  [[nodiscard]] std::string authority() const { return "127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] std::string url() const {
    return (setup_.identity.empty() ? "http://" : "https://") + authority();
  }
  [[nodiscard]] std::vector<seen_request> seen() const {
    std::scoped_lock const lock(guard_);
    return seen_;
  }

 private:
  void serve() {
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    openssl_owner<SSL_CTX> const context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    if (!setup_.identity.empty()) {
      SSL_CTX_use_certificate_file(context.get(), setup_.identity.c_str(), SSL_FILETYPE_PEM);
      SSL_CTX_use_PrivateKey_file(context.get(), setup_.identity.c_str(), SSL_FILETYPE_PEM);
    }
    if (!setup_.trusted_client.empty()) {
      SSL_CTX_load_verify_file(context.get(), setup_.trusted_client.c_str());
      SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
    for (int socket = 0;
         (socket = ::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      openssl_owner<BIO> link(BIO_new_socket(socket, BIO_CLOSE), BIO_free_all);
      if (setup_.tunnels && !exchange(link.get())) continue;
      if (!setup_.identity.empty())
        link.reset(BIO_push(BIO_new_ssl(context.get(), 0), link.release()));
      exchange(link.get());
    }
  }

  static std::optional<seen_request> receive(BIO* link) {
    std::string head;
    for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
      if (BIO_read(link, &letter, 1) != 1) return std::nullopt;
    }
    seen_request request{head.substr(0, head.find(" HTTP/")), {}, {}};
    std::istringstream lines(head.substr(head.find('\n') + 1));
    for (std::string line; std::getline(lines, line, '\r') && lines.ignore() && !line.empty();) {
      auto const colon = line.find(':');
      request.headers[tourney::detail::lower_case(line.substr(0, colon))] = line.substr(colon + 2);
    }
    auto const length = request.headers.find("content-length");
    request.body.resize(length == request.headers.end() ? 0 : std::stoul(length->second));
    for (std::size_t at = 0, got = 0; at < request.body.size(); at += got) {
      if (BIO_read_ex(link, &request.body[at], request.body.size() - at, &got) != 1) return {};
    }
    return request;
  }

  /// Serves one request, and says whether it was granted.
  bool exchange(BIO* link) {
    auto const request = receive(link);
    if (!request) return false;
    {
      std::scoped_lock const lock(guard_);
      seen_.push_back(*request);
    }
    auto reply = answer_(*request);
    if (reply.how == canned::manner::silent) receive(link);
    if (reply.how == canned::manner::silent || reply.how == canned::manner::dropped) return false;
    if (request->line.starts_with("CONNECT")) reply.body.clear();
    reply.headers.emplace("Content-Length", std::to_string(reply.body.size()));
    std::string bytes = "HTTP/1.1 " + std::to_string(reply.status) + " Canned\r\n";
    for (auto const& header : reply.headers) bytes += header.first + ": " + header.second + "\r\n";
    bytes += "\r\n" + reply.body;
    bool const slow = reply.how == canned::manner::trickled;
    for (std::size_t at = 0, put = 0; at < bytes.size(); at += put) {
      if (BIO_write_ex(link, &bytes[at], slow ? 1 : bytes.size() - at, &put) != 1) return false;
      if (slow) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return reply.status == 200;
  }

  handler answer_;
  loopback_setup setup_;
  tourney::detail::descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  int port_ = 0;
  mutable std::mutex guard_;
  std::vector<seen_request> seen_;
  std::thread thread_;
};

}  // namespace testing
