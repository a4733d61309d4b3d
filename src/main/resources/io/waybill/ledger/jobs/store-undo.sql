rollback to savepoint before_store
