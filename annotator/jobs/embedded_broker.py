"""kombu's SQLAlchemy transport, made quick to notice a message and to forget it."""

from typing import Any

from kombu.transport import sqlalchemy


class Channel(sqlalchemy.Channel):
    def _get(self, queue: str) -> Any:  # type: ignore[override]
        payload = super()._get(queue)
        # kombu only hides a delivered message, and messages can hold users' texts.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return payload


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.1  # as a transport option, it would be passed on to SQLAlchemy
