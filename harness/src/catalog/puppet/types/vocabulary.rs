//! The parameters and providers of Puppet's own types, over versions 5 to 8.

use super::{Checked, Parameters};

const METAPARAMETERS: &str = "alias audit before loglevel name noop notify require schedule stage subscribe tag";

/// Types from modules are left out: their parameters depend on the module's version.
fn parameters_of(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "package" => {
            "adminfile allow_virtual allowcdrom category command configfiles description enable_only ensure flavor \
             install_only install_options instance mark package_settings platform provider reinstall_on_refresh \
             responsefile root source status uninstall_options vendor"
        }
        "service" => {
            "binary control enable ensure flags hasrestart hasstatus logonaccount logonpassword manifest path pattern \
             provider restart start status stop timeout"
        }
        "file" => {
            "backup checksum checksum_value content ctime ensure force group ignore links max_files mode mtime owner \
             path provider purge recurse recurselimit replace selinux_ignore_defaults selrange selrole seltype seluser \
             show_diff source source_permissions sourceselect staging_location target type validate_cmd \
             validate_replacement"
        }
        "exec" => {
            "command creates cwd environment group logoutput onlyif path provider refresh refreshonly returns timeout \
             tries try_sleep umask unless user"
        }
        "user" => {
            "allowdupe attribute_membership attributes auth_membership auths comment ensure expiry forcelocal gid \
             groups home ia_load_module iterations key_membership keys loginclass managehome membership password \
             password_max_age password_min_age password_warn_days profile_membership profiles project provider \
             purge_ssh_keys role_membership roles salt shell system uid"
        }
        "group" => {
            "allowdupe attribute_membership attributes auth_membership ensure forcelocal gid ia_load_module members \
             provider system"
        }
        "notify" => "message withpath",
        "tidy" => "age backup matches max_files path recurse rmdirs size type",
        "resources" => "purge unless_system_user unless_uid",
        "anchor" => "",
        _ => return None,
    })
}

pub fn check(parameters: &Parameters) -> Checked<()> {
    let resource = parameters.resource;
    let Some(own) = parameters_of(&resource.kind) else { return Ok(()) };
    let valid = || own.split_ascii_whitespace().chain(METAPARAMETERS.split(' '));
    match resource.parameters.keys().find(|name| !valid().any(|valid| valid == *name)) {
        Some(name) => Err(parameters.error(format!("there is no parameter named `{name}`")).suggest(name, valid())),
        None => Ok(()),
    }
}

/// Whether a resource of a known type names a provider that works on something pkgdrill doesn't model.
pub fn is_foreign_provider(kind: &str, provider: &str) -> bool {
    let modelled: &[&str] = match kind {
        "package" => &["dnf", "yum", "yum3", "zypper", "rpm"],
        "service" => &["systemd", "redhat"],
        "exec" => &["posix", "shell"],
        "file" => &["posix"],
        "user" => &["useradd"],
        "group" => &["groupadd"],
        _ => return false,
    };
    !modelled.contains(&provider)
}
