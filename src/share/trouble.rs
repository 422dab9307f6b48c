//! Why a remote cannot be used, in words that are safe to print. The library's own messages hold the
//! endpoint and the server's answer, which can repeat a key or a token.

use std::error::Error;
use std::{io, iter};

use object_store::client::{HttpError, HttpErrorKind};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Trouble {
    #[error("it gave no answer in {0}s")]
    Silent(u64),
    #[error("there is no such bucket, folder or file")]
    Missing,
    #[error("access is denied")]
    Denied,
    #[error("the server answered with status {0}")]
    Status(u16),
    #[error("{0} {1}")]
    Variable(String, &'static str),
    #[error("{0}")]
    Io(io::ErrorKind),
    #[error("no connection could be made; check the network, the endpoint and its certificate")]
    Unconnected,
    #[error(
        "the request failed; check the AWS_* variables, and set AWS_ALLOW_HTTP=true for an http endpoint"
    )]
    Other,
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error.kind()) }
    }
}

impl From<object_store::Error> for Trouble {
    fn from(error: object_store::Error) -> Self {
        let causes = || iter::successors(Some(&error as &(dyn Error + 'static)), |&cause| cause.source());
        // The error that holds the status is private to the library.
        let status = || error.to_string().split_once("status code: ")?.1.get(..3)?.parse().ok();
        let http = causes().find_map(|cause| cause.downcast_ref::<HttpError>());
        match (&error, status(), http.map(HttpError::kind)) {
            (object_store::Error::NotFound { .. }, ..) | (_, Some(404), _) => Self::Missing,
            (_, Some(401 | 403), _) => Self::Denied,
            (_, Some(status), _) => Self::Status(status),
            (.., Some(HttpErrorKind::Connect | HttpErrorKind::Timeout)) => Self::Unconnected,
            _ => causes()
                .find_map(|it| it.downcast_ref::<io::Error>())
                .map_or(Self::Other, |it| Self::Io(it.kind())),
        }
    }
}
