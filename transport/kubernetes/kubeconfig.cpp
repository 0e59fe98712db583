#include "transport/kubernetes/kubeconfig.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

namespace fs = std::filesystem;

std::string from_base64(std::string_view text) {
  std::vector<unsigned char> code(text.begin(), text.end());
  std::erase_if(code, [](unsigned char c) { return std::isspace(c) != 0; });
  std::vector<unsigned char> bytes(code.size());
  const std::int64_t size = EVP_DecodeBlock(bytes.data(), code.data(), static_cast<int>(code.size())) -
                            std::ranges::count(code, '=');
  if (size <= 0) throw InputError("it is not base64; copy it again");
  return {bytes.begin(), bytes.begin() + size};
}

std::string to_base64(const std::string& text) {
  const std::vector<unsigned char> bytes(text.begin(), text.end());
  std::vector<unsigned char> code((2 * bytes.size()) + 4);
  return {code.begin(),
          code.begin() + EVP_EncodeBlock(code.data(), bytes.data(), static_cast<int>(bytes.size()))};
}

/// A cluster, user or context, and the folder that its paths start from.
struct Entry {
  Document body;
  fs::path folder;

  [[nodiscard]] fs::path path_at(const char* key) const {
    const std::string name = body.text_at({key});
    return name.empty() ? fs::path() : folder / name;
  }

  [[nodiscard]] Secret secret(const std::string& key) const {
    const std::optional<Document> data = body.find(key + "-data");
    return data && !data->any_text().empty() ? Secret{data->read(from_base64), {}}
                                             : Secret{{}, path_at(key.c_str())};
  }
};

/// One file, or those of KUBECONFIG, of which the first to name something counts.
class Kubeconfig {
 public:
  explicit Kubeconfig(const std::string& file) {
    std::vector<std::string> files = split(environment_variable("KUBECONFIG"), ":");
    std::erase_if(files,
                  [](const std::string& each) { return !fs::exists(each) || trim(read_file(each)).empty(); });
    if (!file.empty() || files.empty())
      files = {file.empty() ? environment_variable("HOME") + "/.kube/config" : file};
    for (const std::string& each : files)
      roots_.push_back({Document::parse(read_file(each), each), fs::absolute(each).parent_path()});
  }

  [[nodiscard]] std::string current_context() const {
    for (const Entry& root : roots_) {
      if (std::string name = root.body.text_at({"current-context"}); !name.empty()) return name;
    }
    throw roots_.front().body.error(
        "it has no current-context; give the cluster a `context` in the federation file");
  }

  [[nodiscard]] Entry find(const std::string& kind, const std::string& name) const {
    std::vector<std::string> known;
    for (const Entry& root : roots_) {
      for (const Document& item : root.body.items_at({(kind + "s").c_str()})) {
        if (known.emplace_back(item.text_at({"name"})) == name) return {item.at(kind), root.folder};
      }
    }
    throw roots_.front().body.error(unknown_word(kind, name, known));
  }

 private:
  std::vector<Entry> roots_;
};

HttpEndpoint server_of(const Entry& cluster) {
  if (const auto skip = cluster.body.find("insecure-skip-tls-verify"); skip && skip->read(parse_switch))
    throw skip->error(
        "fedsched always verifies TLS; replace insecure-skip-tls-verify with a certificate-authority");
  return {cluster.body.at("server").text(), cluster.secret("certificate-authority").read(),
          cluster.body.text_at({"tls-server-name"}), cluster.body.text_at({"proxy-url"})};
}

Plugin plugin_of(const Document& exec, const fs::path& folder, const Entry& cluster,
                 const HttpEndpoint& server) {
  if (exec.text_at({"interactiveMode"}) == "Always")
    throw exec.error("the credential plugin needs a terminal, which an agent has not; use a service account");
  const std::string command = exec.at("command").text();
  Plugin plugin{command.find('/') == std::string::npos ? fs::path(command) : folder / command,
                {},
                {},
                exec.text_at({"installHint"})};
  for (const Document& word : exec.items_at({"args"})) plugin.arguments.push_back(word.any_text());
  for (const Document& entry : exec.items_at({"env"}))
    plugin.environment[entry.at("name").text()] = entry.text_at({"value"});
  nlohmann::json info = {{"apiVersion", exec.at("apiVersion").text()},
                         {"kind", "ExecCredential"},
                         {"spec", {{"interactive", false}}}};
  if (const auto wanted = exec.find("provideClusterInfo"); wanted && wanted->read(parse_switch)) {
    nlohmann::json& facts =
        info["spec"]["cluster"] = {{"server", server.url},
                                   {"certificate-authority-data", to_base64(server.authority)},
                                   {"tls-server-name", server.name},
                                   {"proxy-url", server.proxy}};
    for (const Document& extension : cluster.body.items_at({"extensions"})) {
      if (extension.text_at({"name"}) == "client.authentication.k8s.io/exec")
        facts["config"] = nlohmann::json::parse(extension.at("extension").to_json(kMebibyte));
    }
  }
  plugin.environment["KUBERNETES_EXEC_INFO"] =
      info.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return plugin;
}

Identity identity_of(const Entry& user, const Entry& cluster, const HttpEndpoint& server) {
  for (const char* key : {"auth-provider", "username", "as", "as-groups", "as-uid"}) {
    if (const auto value = user.body.find(key))
      throw value->error(fmt::format(
          "`{}` is not supported; use a token, a tokenFile, a client certificate or an exec plugin", key));
  }
  Identity identity{{user.body.text_at({"token"}), user.path_at("tokenFile")},
                    user.secret("client-certificate"),
                    user.secret("client-key"),
                    std::nullopt};
  if (const auto exec = user.body.find("exec"))
    identity.plugin = plugin_of(*exec, user.folder, cluster, server);
  return identity;
}

Connection in_cluster() {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty())
    throw InputError(
        "`kubeconfig: in-cluster` is for an agent in a pod, and KUBERNETES_SERVICE_HOST is not set; name a "
        "file");
  const std::string elsewhere = environment_variable("FEDSCHED_SERVICE_ACCOUNT");
  const fs::path folder = elsewhere.empty() ? "/var/run/secrets/kubernetes.io/serviceaccount" : elsewhere;
  return {{fmt::format("https://{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port),
           read_file(folder / "ca.crt"),
           {},
           {}},
          {{{}, folder / "token"}, {}, {}, std::nullopt},
          std::string(trim(read_file(folder / "namespace")))};
}

Connection from_kubeconfig(const KubernetesCluster& settings) {
  const Kubeconfig config(settings.kubeconfig);
  const Document context =
      config.find("context", settings.context.empty() ? config.current_context() : settings.context).body;
  const Entry cluster = config.find("cluster", context.at("cluster").text());
  Connection connection{server_of(cluster), {}, context.text_at({"namespace"})};
  if (const std::string user = context.text_at({"user"}); !user.empty())
    connection.identity = identity_of(config.find("user", user), cluster, connection.server);
  return connection;
}

}  // namespace

std::string Secret::read() const { return file.empty() ? text : read_file(file); }

Connection find_connection(const KubernetesCluster& cluster) {
  Connection connection =
      cluster.kubeconfig == KubernetesCluster::kInCluster ? in_cluster() : from_kubeconfig(cluster);
  if (!cluster.kube_namespace.empty()) connection.kube_namespace = cluster.kube_namespace;
  if (connection.kube_namespace.empty()) connection.kube_namespace = "default";
  return connection;
}

}  // namespace fedsched::kubernetes
